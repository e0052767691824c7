#include "backends/common/kubernetes/status/restarts.hpp"

#include <algorithm>
#include <utility>

#include "backends/common/kubernetes/client/kinds.hpp"
#include "backends/common/kubernetes/labels.hpp"
#include "backends/common/kubernetes/status/replica_status.hpp"

namespace train::k8s {
namespace {

// A JobSet starts all its replicas again together. A TrainJob shows that only in its pods' labels.
std::int64_t restarts_of_whole_job(const Value& job, const Pods& pods) {
  auto restarts = kind_of(job) == kJobSet ? job["status"]["restarts"].integer() : 0;
  for (const auto* pod : pods) restarts = std::max(restarts, to_integer(label(*pod, kRestartAttempt)).value_or(0));
  return restarts;
}

std::int64_t replaced_pods(const Value& job, std::size_t replica_count, const Pods& pods) {
  const auto current = replica_count - count_replicas_without_pod(replica_count, pods);
  const auto still_there = static_cast<std::int64_t>(pods.size() - current);

  // A Job also counts the failed pods that are gone. But at its end, it counts those that it stops as failed too.
  const auto& status = job["status"];
  const bool is_at_full_strength = std::cmp_equal(status["active"].integer(), replica_count);
  const bool counts_only_replaced = is_at_full_strength || std::cmp_equal(status["succeeded"].integer(), replica_count);
  return std::max(still_there, kind_of(job) == kJob && counts_only_replaced ? status["failed"].integer() : 0);
}

}  // namespace

int count_restarts(const Value& job, std::size_t replica_count, const Pods& pods) {
  auto restarts =
      std::max(restarts_of_whole_job(job, pods), kind_of(job) == kJobSet ? 0 : replaced_pods(job, replica_count, pods));
  for (const auto* pod : pods) restarts += main_status(*pod)["restartCount"].integer();
  return static_cast<int>(restarts);
}

}  // namespace train::k8s
