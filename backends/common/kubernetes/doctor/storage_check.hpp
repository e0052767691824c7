#pragma once

#include <vector>

#include "backends/common/kubernetes/client/api.hpp"
#include "backends/common/kubernetes/doctor/report.hpp"
#include "backends/common/kubernetes/settings.hpp"
#include "core/spec/job_spec.hpp"

// These report nothing about an object that the user may not read.
namespace train::k8s {

// Checks the CSI drivers, Secrets and PVCs that `mounts` need, apart from those that a submit creates.
void check_mounts(Api& api, const std::vector<Mount>& mounts, const JobSpec& spec, const Settings& settings,
                  CheckReport& report);

// Checks that the cluster can provision --scratch disks.
void check_scratch(Api& api, const JobSpec& spec, CheckReport& report);

}  // namespace train::k8s
