#pragma once

#include <optional>
#include <vector>

#include "backends/common/kubernetes/status/pods.hpp"
#include "core/backend/status.hpp"

// What pods say about a job's replicas. https://kubernetes.io/docs/concepts/workloads/pods/pod-lifecycle/
namespace train::k8s {

// Set on a pod that is preempted, drained or evicted, with a message that says which.
constexpr const char* kEvictionCondition = "DisruptionTarget";
// How a replica's `failure` starts when the kernel has killed it for its memory.
constexpr const char* kOutOfMemory = "ran out of memory";

// After a restart a rank has several pods, and the newest stands for it. Null for a rank that has none.
Pods newest_pod_by_rank(std::size_t replica_count, const Pods& pods);

// How one run of the pod's main container failed. `terminated` is that run's ContainerStateTerminated, or null.
ReplicaStatus read_failed_run(const Replica& replica, const Value& pod, const Value& terminated);

// The status of each of `replicas`, by rank. One that has no pod counts as queued.
std::vector<ReplicaStatus> read_replicas(const std::vector<Replica>& replicas, const Pods& pods);

// When the program first started in any replica, including in pods that have been replaced since.
std::optional<Time> earliest_start(std::size_t replica_count, const Pods& pods);

// The replicas whose pod has not been created yet, or has been deleted.
std::size_t count_replicas_without_pod(std::size_t replica_count, const Pods& pods);

}  // namespace train::k8s
