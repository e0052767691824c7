#include "backends/common/kubernetes/logs/last_output.hpp"

#include <algorithm>

#include "backends/common/kubernetes/logs/container_log.hpp"
#include "backends/common/kubernetes/status/replica_status.hpp"
#include "core/http/url.hpp"

namespace train::k8s {
namespace {

// A status is most wanted when a node hangs, and then that node's logs never come. So all are asked for side by side,
// once each.
constexpr Seconds kTimeForLastOutput{3};
constexpr std::size_t kLastOutputRequestsAtOnce = 32;

struct LastLineRequest {
  ReplicaStatus* replica = nullptr;
  std::string url;
  std::unique_ptr<HttpStream> stream;
};

// Sends those that are due, and takes the answers that have come. False once all are answered.
bool advance(Api& api, StreamGroup& streams, std::vector<LastLineRequest>& requests) {
  for (auto& request : requests) {
    if (!request.stream || !request.stream->ended()) continue;
    const auto& response = request.stream->response();
    if (response && response->ok()) request.replica->last_output_time = read_timestamp(response->body);
  }
  std::erase_if(requests, [](const LastLineRequest& request) { return request.stream && request.stream->ended(); });

  for (std::size_t i = 0; i < std::min(requests.size(), kLastOutputRequestsAtOnce); ++i) {
    if (!requests[i].stream) requests[i].stream = streams.open(api.authorized(requests[i].url, {}));
  }
  return !requests.empty();
}

}  // namespace

void find_last_output_times(Api& api, const Pods& pods, JobStatus& job) {
  const auto streams = api.context().http.make_stream_group();
  const auto newest = newest_pod_by_rank(job.replicas.size(), pods);
  std::vector<LastLineRequest> requests;
  for (std::size_t rank = 0; rank < newest.size(); ++rank) {
    const auto log = newest[rank] ? find_container_log(job, *newest[rank], {}) : std::nullopt;
    if (!log) continue;
    requests.push_back(
        {.replica = &job.replicas[rank], .url = with_query(log_path(api, *log), timestamp_query(*log, 1))});
  }

  const Deadline deadline(api.context().clock, kTimeForLastOutput);
  while (advance(api, *streams, requests) && !deadline.passed()) streams->pump(Milliseconds(100));
}

}  // namespace train::k8s
