#include "backends/common/kubernetes/logs/pod_logs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "backends/common/kubernetes/logs/container_log.hpp"
#include "backends/common/log_merge.hpp"
#include "core/http/url.hpp"

namespace train::k8s {
namespace {

constexpr Milliseconds kPauseBeforeResuming{100};

// One request for the rest of the log. Throws ConnectionError if it breaks off.
void read_rest_of_log(Api& api, const ContainerLog& log, LogCursor& cursor, LogSink& sink) {
  const auto query = for_run(log, cursor.begin_request(log.container, /*follow=*/false));
  const auto response = api.send({.url = with_query(log_path(api, log), query),
                                  .on_body = [&](std::string_view bytes) { cursor.feed(bytes, sink); }});

  // The pod (404) or its container (400) has been removed since the pods were listed.
  if (response.status == 404 || response.status == 400) return;
  if (!response.ok()) throw api.error(response, "read the log of pod " + log.pod);
  cursor.finish(sink);
}

// Kubernetes deletes the pods that it stops, and keeps no log without its pod.
void note_deleted_logs(const JobStatus& job, const Pods& pods, const LogQuery& query, Reporter& reporter) {
  std::set<int> ranks_with_pod;
  for (const auto* pod : pods) ranks_with_pod.insert(rank_of(*pod));

  Strings deleted;
  for (std::size_t rank = 0; rank < job.replicas.size(); ++rank) {
    const auto name = job.replicas[rank].replica.name();
    if (query.selects(name) && !ranks_with_pod.contains(static_cast<int>(rank))) deleted.push_back(name);
  }

  if (deleted.empty()) return;

  const auto loss = deleted.size() == 1 ? fmt::format("the log of {} was deleted with its pod", deleted.front())
                                        : fmt::format("the logs of {} were deleted with their pods",
                                                      join_first(deleted, /*max_named=*/3));
  reporter.note(loss + "; to keep every log, submit with --stream-logs and save its output");
}

Pods sorted_by_rank_and_age(Pods pods) {
  std::ranges::stable_sort(pods, {},
                           [](const Value* pod) { return std::pair(rank_of(*pod), creation_timestamp(*pod)); });
  return pods;
}

}  // namespace

// HttpClient does not retry a reply that has begun to arrive, so resuming is done here.
void read_whole_log(Api& api, const ContainerLog& log, const LogQuery& query, LogSink& sink) {
  LogCursor cursor(log.replica, query);
  int failures = 0;
  while (true) {
    const auto delivered_before = cursor.delivered();
    try {
      read_rest_of_log(api, log, cursor, sink);
      return;
    } catch (const ConnectionError& error) {
      if (error.stage() != ConnectionError::Stage::after_sending) throw;

      const bool made_progress = cursor.delivered() > delivered_before;
      failures = made_progress ? 0 : failures + 1;
      if (failures == kMaxLogFailures) throw;
      if (!made_progress && log.terminated) resume_from_end(api, log, cursor);
    }
    api.context().clock.sleep(kPauseBeforeResuming);
  }
}

namespace {

void collect_pod_logs(Api& api, const JobStatus& job, const Pods& pods, const LogQuery& query, LogMerger& merger) {
  if (has_ended(job.state)) note_deleted_logs(job, pods, query, api.context().reporter);

  const auto sorted = sorted_by_rank_and_age(pods);
  for (std::size_t index = 0; index < sorted.size(); ++index) {
    const auto& pod = *sorted[index];
    // A replica that was restarted has several pods. Its last lines are those of the newest.
    const bool was_replaced = index + 1 < sorted.size() && rank_of(*sorted[index + 1]) == rank_of(pod);
    if (query.tail && was_replaced) continue;

    const auto previous = query.tail ? std::nullopt : find_previous_log(job, pod, query);
    if (previous) read_whole_log(api, *previous, query, merger);
    const auto log = find_container_log(job, pod, query);
    if (log) read_whole_log(api, *log, query, merger);
  }
}

}  // namespace

void read_pod_logs(Api& api, const JobStatus& job, const Pods& pods, const LogQuery& query, LogSink& sink) {
  LogMerger merger;
  try {
    collect_pod_logs(api, job, pods, query, merger);
  } catch (const Error& error) {
    // What has been read is still worth showing.
    if (error.is_from_service()) merger.drain(sink);
    throw;
  }
  merger.drain(sink);
}

}  // namespace train::k8s
