#pragma once

#include "core/document/fields.hpp"
#include "core/spec/job_spec.hpp"

namespace train {

constexpr std::string_view kFileVersion = "train/v1";

// The job file. Settings at their default are left out, so that a new one does not change old jobs' digests.
Value write_spec(const JobSpec& spec);

// Sets what the file names and leaves the rest of `spec`; variables, labels, mounts and the like add up.
void read_spec(const Field& file, JobSpec& spec);

// Refuses a job or target file of another version than ours, before its keys can be taken for typos.
void check_file_version(const Field& file);

}  // namespace train
