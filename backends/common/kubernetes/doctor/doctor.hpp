#pragma once

#include <vector>

#include "backends/common/kubernetes/client/api.hpp"
#include "backends/common/kubernetes/settings.hpp"
#include "core/backend/job_service.hpp"

namespace train::k8s {

// `train doctor`: checks the login, namespace, operator, permissions, storage and nodes.
// `job_kinds` are the kinds of job that the backend can create, the preferred one first.
std::vector<CheckResult> check_cluster(Api& api, const JobSpec& spec, const Settings& settings,
                                       const std::vector<const Kind*>& job_kinds);

}  // namespace train::k8s
