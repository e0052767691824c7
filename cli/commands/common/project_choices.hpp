#pragma once

#include <string>

#include "cli/commands/common/invocation.hpp"
#include "core/backend/backend.hpp"

namespace train::cli {

// A cloned repository may decide where a job runs and what it runs, but not unnoticed. This is the line that says so,
// or "" if it decides neither. `program` is the one that its target chose, or "". `backend` is null if none is used.
std::string describe_project_choices(const Invocation& invocation, const Backend* backend, const std::string& program);

}  // namespace train::cli
