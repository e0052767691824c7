#pragma once

#include <vector>

#include "backends/common/kubernetes/client/api.hpp"
#include "core/backend/job_service.hpp"

namespace train::k8s {

// Checks the login, the namespace, the rights, the operator, the storage drivers and the accelerators.
std::vector<CheckResult> examine_cluster(Api& api, const JobSpec& spec, const SettingValues& settings,
                                         const std::vector<const Kind*>& kinds);

}  // namespace train::k8s
