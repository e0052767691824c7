#include "backends/common/kubernetes/status/kueue.hpp"

#include <utility>

namespace train::k8s {

KueueWorkloads kueue_workloads(Api& api, const Value& job) {
  for (const char* version : {"kueue.x-k8s.io/v1beta2", "kueue.x-k8s.io/v1beta1"}) {
    const Kind kind{.name = "Workload", .api_version = version, .plural = "workloads"};
    auto workloads = api.try_list(kind, {{"labelSelector", "kueue.x-k8s.io/job-uid=" + uid_of(job)}});
    if (workloads) return {.kind = kind, .items = std::move(*workloads)};
  }
  return {};
}

void leave_kueue_queue(Api& api, const Value& job) {
  const auto workloads = kueue_workloads(api, job);
  for (const auto& workload : workloads.items) {
    try {
      api.patch(workloads.kind, workload, Map{{"spec", Map{{"active", false}}}});
    } catch (const ApiError& error) {
      if (!error.is_forbidden_or_missing()) throw;
      api.context().reporter.warn(
          "Kueue may still admit the job, because you have no permission to patch its Workload; "
          "run `train delete` to prevent that");
    }
  }
}

}  // namespace train::k8s
