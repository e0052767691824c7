#pragma once

#include "backends/common/kubernetes/client/api.hpp"

// Kueue keeps a queued job suspended, and tracks its admission in a Workload.
// https://kueue.sigs.k8s.io/docs/concepts/workload/
namespace train::k8s {

struct KueueWorkloads {
  // With the API version that this cluster serves.
  Kind kind;
  List items;
};

// None if the cluster has no Kueue, or the user has no permission to list them.
KueueWorkloads kueue_workloads(Api& api, const Value& job);

// Keeps Kueue from admitting the job, and so from resuming it. Only warns if the user has no permission for that.
void leave_kueue_queue(Api& api, const Value& job);

}  // namespace train::k8s
