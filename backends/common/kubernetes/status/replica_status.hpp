#pragma once

#include <optional>
#include <vector>

#include "backends/common/kubernetes/status/pods.hpp"
#include "core/backend/status.hpp"

// What pods say about a job's replicas. https://kubernetes.io/docs/concepts/workloads/pods/pod-lifecycle/
namespace train::k8s {

// The status of each of `replicas`, by rank. One that has no pod counts as queued.
std::vector<ReplicaStatus> read_replicas(const std::vector<Replica>& replicas, const Pods& pods);

// When the program first started in any replica, including in pods that have been replaced since.
std::optional<Time> earliest_start(std::size_t replica_count, const Pods& pods);

// The replicas whose pod has not been created yet, or has been deleted.
std::size_t count_replicas_without_pod(std::size_t replica_count, const Pods& pods);

}  // namespace train::k8s
