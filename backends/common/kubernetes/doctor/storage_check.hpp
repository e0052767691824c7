#pragma once

#include "backends/common/kubernetes/client/api.hpp"
#include "core/backend/job_service.hpp"

namespace train::k8s {

// Checks the drivers, Secrets and claims behind `mounts`, as far as the user may look.
std::vector<CheckResult> check_storage(Api& api, const std::vector<Mount>& mounts, const JobSpec& spec,
                                       const SettingValues& settings);
// Creates those of `objects` that are missing. Throws, with its manifest, for one that only an administrator may
// create.
void create_lasting(Api& api, const List& objects);

}  // namespace train::k8s
