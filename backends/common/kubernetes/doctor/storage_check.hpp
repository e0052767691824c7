#pragma once

#include <vector>

#include "backends/common/kubernetes/client/api.hpp"
#include "backends/common/kubernetes/doctor/report.hpp"
#include "backends/common/kubernetes/settings.hpp"
#include "core/spec/job_spec.hpp"

namespace train::k8s {

// The target's own mounts, that of its job dir, and those that a job gets by naming a path that --map rewrites.
std::vector<Mount> possible_mounts(const JobSpec& spec);

// False also if the user may not find out.
bool lacks_driver_for(Api& api, Uri::Kind kind);

// Checks the CSI drivers, Secrets and PVCs that `mounts` need, apart from those that a submit creates.
void check_mounts(Api& api, const std::vector<Mount>& mounts, const JobSpec& spec, const Settings& settings,
                  CheckReport& report);

// Checks, with this machine's credentials, the buckets, containers or shares of the job dir and of staging.
void check_stores(Stores& stores, const JobSpec& spec, CheckReport& report);

// Checks that the cluster can provision --scratch disks.
void check_scratch(Api& api, const JobSpec& spec, CheckReport& report);

}  // namespace train::k8s
