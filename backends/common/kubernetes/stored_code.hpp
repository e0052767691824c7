#pragma once

#include <optional>
#include <string>

#include "backends/common/kubernetes/client/api.hpp"
#include "core/backend/status.hpp"
#include "core/code/archive.hpp"

// Reads a job's code back. `job` is the job's object.
namespace train::k8s {

// As JobService::fetch_code.
std::optional<Archive> fetch_job_code(Api& api, const Value& job, const JobStatus& status);

// A cancel deletes the ConfigMaps that a suspended job's pods mount, so that it can never start again. This first
// copies the code in them to ConfigMaps that no pod mounts. A refusal is only a warning.
void set_code_aside(Api& api, const Value& job);
// The names that those copies have, if they exist.
Strings names_of_code_set_aside(const Value& job);

}  // namespace train::k8s
