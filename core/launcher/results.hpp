#pragma once

#include <string>

#include "core/spec/job_spec.hpp"

// The launcher's options for data that it copies in, and for the logs and folders that it copies to the job dir.
// A location is a path in the replica, or "file:" and the path of a file that holds a grant.
namespace train {

// Where the content of a --save-dir goes, relative to the job dir. Empty for the job dir itself.
// A folder below the program's own keeps its path. Any other keeps its last name.
std::string saved_folder_name(const std::string& save_dir);

// Empty for a job that keeps no logs and saves no folder. `instance_file` holds the job's JobStatus::instance.
Strings results_options(const JobSpec& spec, const std::string& job_dir_location, const std::string& instance_file);
Strings copy_in_options(const std::string& source_location, const std::string& path);

}  // namespace train
