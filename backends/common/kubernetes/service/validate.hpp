#pragma once

#include "backends/common/kubernetes/client/api.hpp"
#include "core/backend/plan.hpp"

namespace train::k8s {

// --dry-run=server: has the API server check the plan's objects and pods, and store nothing.
void validate_plan(Api& api, const Plan& plan);

}  // namespace train::k8s
