#pragma once

#include <string>

#include "core/document/value.hpp"

// A job's record says what was submitted, and by whom. docs/rerun.md has its format. Jobs outlive the train that
// started them, so version 1 only gains optional keys. None of it counts towards the digest.
namespace train {

constexpr int kJobRecordVersion = 1;

// Who runs this command: TRAIN_SUBMITTER, or else the email address in the user's own git configuration, or else the
// login name. It starts no process.
std::string current_submitter();

// Each is empty if the record is null, or lacks that part.
// The job file, with secrets masked.
const Value& recorded_spec(const Value& record);
const std::string& recorded_submitter(const Value& record);
// {commit, branch, dirty}. `branch` is null for a detached HEAD, and `commit` before the first one.
const Value& recorded_git(const Value& record);
// As JobStatus::job_dir.
const std::string& recorded_job_dir(const Value& record);

// As much of a record as JobService::list has to give. Null if `submitter` is empty.
Value record_of_submitter(const std::string& submitter);

}  // namespace train
