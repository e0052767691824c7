#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "backends/common/kubernetes/client/api.hpp"
#include "core/backend/status.hpp"

namespace train::k8s {

// Empty also for a user who may not list pods.
List visible_pods_of(Api& api, const Value& job);

using StatusLookup = std::function<std::optional<JobStatus>(const std::string& name)>;

// train's jobs of these kinds, without their replicas. The number of requests does not grow with that of jobs, so
// `look_up` is asked only about the newest few whose failure their objects and pods do not explain.
// The exception is an unfinished job of Trainer 2.0, whose pods are listed for it.
std::vector<JobStatus> list_jobs(Api& api, const std::vector<const Kind*>& kinds, const StatusLookup& look_up);

}  // namespace train::k8s
