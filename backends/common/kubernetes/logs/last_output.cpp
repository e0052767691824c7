#include "backends/common/kubernetes/logs/last_output.hpp"

#include <algorithm>

#include "backends/common/kubernetes/logs/container_log.hpp"
#include "backends/common/kubernetes/status/replica_status.hpp"
#include "core/http/url.hpp"
#include "core/os/parallel.hpp"
#include "core/os/signals.hpp"
#include "core/os/time_limit.hpp"

namespace train::k8s {
namespace {

std::optional<Time> time_of_last_line(Api& api, const ContainerLog& log) {
  try {
    const auto response = api.send({.url = with_query(log_path(api, log), timestamp_query(log, 1))});
    return response.ok() ? read_timestamp(response.body) : std::nullopt;
  } catch (const ConnectionError&) {
    return std::nullopt;
  }
}

}  // namespace

// A status is most wanted when a node hangs, and then that node's logs never come. So they are asked for side by side,
// and for a short time.
void find_last_output_times(Api& api, const Pods& pods, JobStatus& job) {
  constexpr Seconds kTimeForLastOutput{3};
  constexpr std::size_t kMaxConnections = 32;
  const auto newest = newest_pod_by_rank(job.replicas.size(), pods);
  // A new connection takes as long as a few requests.
  const auto connections = std::min((newest.size() + 1) / 2, kMaxConnections);
  try {
    const TimeLimit limit(api.context().clock, time_for(kTimeForLastOutput));
    run_in_parallel(newest.size(), connections, [&](std::size_t rank) {
      const auto log = newest[rank] ? find_container_log(job, *newest[rank], {}) : std::nullopt;
      if (log) job.replicas[rank].last_output_time = time_of_last_line(api, *log);
    });
  } catch (const Error& error) {
    if (is_signal(error)) throw;
    api.context().reporter.debug(error.what());
  }
}

}  // namespace train::k8s
