#pragma once

#include "core/document/fields.hpp"
#include "core/spec/job_spec.hpp"

namespace train {

constexpr std::string_view kFileVersion = "train/v1";

// The job file. Settings at their default are left out, so that a new one does not change old jobs' digests.
// Digests hash this, so the keys and their order can never change.
Value write_spec(const JobSpec& spec);

// Sets what the file names, and leaves the rest of `spec`. Variables, secrets, labels, files, mounts, path maps and
// scratch disks are added to those that it has.
void read_spec(const Field& file, JobSpec& spec);

// Refuses a job or target file of another version than ours, before its keys can be mistaken for typos.
void check_file_version(const Field& file);

}  // namespace train
