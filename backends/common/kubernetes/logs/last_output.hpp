#pragma once

#include "backends/common/kubernetes/client/api.hpp"
#include "backends/common/kubernetes/status/pods.hpp"

namespace train::k8s {

// Sets each replica's `last_output_time` from the newest line of its log, as far as a few seconds allow. A log that
// cannot be read leaves it unset.
void find_last_output_times(Api& api, const Pods& pods, JobStatus& job);

}  // namespace train::k8s
