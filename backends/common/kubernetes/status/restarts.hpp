#pragma once

#include "backends/common/kubernetes/status/pods.hpp"

namespace train::k8s {

// How often the cluster has started the job, or one of its replicas, again. It keeps no count of a pod that was
// replaced after a preemption, or by the Training Operator.
int count_restarts(const Value& job, std::size_t replica_count, const Pods& pods);

}  // namespace train::k8s
