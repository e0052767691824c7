#pragma once

#include "backends/common/kubernetes/client/api.hpp"
#include "backends/common/kubernetes/doctor/report.hpp"
#include "core/spec/job_spec.hpp"

namespace train::k8s {

// Checks that the nodes have the CPUs, memory, GPUs and TPUs that `spec` asks for.
// A shortage is only a warning, because an autoscaler may add the nodes when a job needs them.
void check_nodes(Api& api, const JobSpec& spec, CheckReport& report);

}  // namespace train::k8s
