#pragma once

#include <optional>
#include <string>

#include "core/backend/backend.hpp"
#include "core/backend/job.hpp"

// Where a job's results end up.
namespace train {

// The store that holds `location`, following the --map rules and mounts of `given`, the job as the user gave it.
// Nothing for a path that exists only inside a replica.
std::optional<Uri> location_in_store(const JobSpec& given, const std::string& location);

// The folder of this machine that is mounted at the job dir of `mapped`, the job as its replicas see it.
std::optional<Uri> folder_behind_job_dir(const JobSpec& mapped, const BackendInfo& backend);

// Warns if the job cannot write to its job dir, or if what it writes there will be lost.
// Throws for a --save-dir that cannot be copied there.
void check_job_dir(const Job& job, const BackendInfo& backend, Notices& notices);

}  // namespace train
