#include "backends/common/kubernetes/logs/pod_logs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "backends/common/kubernetes/labels.hpp"
#include "backends/common/log_merge.hpp"
#include "core/http/url.hpp"
#include "core/os/real_clock.hpp"
#include "core/os/signals.hpp"

namespace train::k8s {
namespace {

// Tries in a row that bring no line, before a log that is complete is given up.
constexpr int kMostFailures = 20;

// The program's container, or the init container that kept it from starting.
const Value& logged_status(const Value& pod) {
  const auto& main = main_status(pod);
  for (const auto& init : pod["status"]["initContainerStatuses"].items()) {
    if (main["state"].has("waiting") && init["state"]["terminated"]["exitCode"].integer() != 0) return init;
  }
  return main;
}

// Empty for a pod that has no log yet, or that the query leaves out.
std::string wanted_replica(const JobStatus& job, const Value& pod, const LogQuery& query) {
  const auto rank = static_cast<std::size_t>(rank_of(pod));
  const auto& container = logged_status(pod);
  const bool started = container["state"].has("running") || container["state"].has("terminated") ||
                       container["lastState"].has("terminated");
  if (!started || rank >= job.replicas.size()) return {};
  const auto name = job.replicas[rank].replica.name();
  return query.selects(name) ? name : "";
}

void count_from_end(Api& api, const std::string& pod, const std::string& container, LogCursor& cursor) {
  cursor.count_from_end([&](std::int64_t lines) {
    const StringMap query{
        {"container", container}, {"timestamps", "true"}, {"tailLines", std::to_string(lines)}, {"limitBytes", "64"}};
    return parse_time(split(api.send({.url = with_query(api.path(kPod, pod) + "/log", query)}).body, " ")[0]);
  });
}

void read_one(Api& api, const Value& pod, LogCursor cursor, LogSink& sink) {
  const auto& container = logged_status(pod);
  for (int failures = 0;; real_clock().sleep(Milliseconds(100))) {
    const auto before = cursor.delivered();
    try {
      const auto response = api.send({.url = with_query(api.path(kPod, name_of_object(pod)) + "/log",
                                                        cursor.begin(container["name"].text(), false)),
                                      .on_body = [&](std::string_view bytes) { cursor.feed(bytes, sink); }});
      if (response.status == 404 || response.status == 400) return;  // it has gone meanwhile
      if (!response.ok()) throw api.error(response, "read the log of pod " + name_of_object(pod));
      cursor.finish(sink);
      return;
    } catch (const ConnectionError& error) {
      failures = cursor.delivered() > before ? 0 : failures + 1;
      if (error.stage() != ConnectionError::Stage::after_sending || failures == kMostFailures) throw;
      if (failures > 0 && container["state"].has("terminated"))
        count_from_end(api, name_of_object(pod), container["name"].text(), cursor);
    }
  }
}

}  // namespace

void read_pod_logs(Api& api, const JobStatus& job, const Pods& pods, const LogQuery& query, LogSink& sink) {
  auto ordered = pods;
  std::ranges::stable_sort(ordered, {}, [](const Value* pod) {
    return std::pair(rank_of(*pod), (*pod)["metadata"]["creationTimestamp"].text());
  });
  LogMerger merger;
  const auto gone = std::ranges::count_if(job.replicas, [&](const ReplicaStatus& replica) {
    const auto rank = &replica - job.replicas.data();
    return query.selects(replica.replica.name()) &&
           std::ranges::none_of(pods, [&](const Value* pod) { return rank_of(*pod) == rank; });
  });
  if (gone > 0 && has_ended(job.state)) {
    api.context().reporter.note(
        fmt::format("no log is left of {}: Kubernetes deletes the pods that it stops", count_of(gone, "replica")));
  }
  for (auto pod = ordered.begin(); pod != ordered.end(); ++pod) {
    const auto replica = wanted_replica(job, **pod, query);
    const bool has_successor = pod + 1 != ordered.end() && rank_of(**(pod + 1)) == rank_of(**pod);
    if (!replica.empty() && !(query.tail && has_successor)) read_one(api, **pod, {replica, query}, merger);
  }
  merger.drain(sink);
}

void PodLogFollower::update(const JobStatus& job, const Pods& pods) {
  std::set<std::string> current;
  for (const auto* pod : pods) {
    const auto replica = wanted_replica(job, *pod, query_);
    if (replica.empty()) continue;
    const auto& container = logged_status(*pod);
    const auto key = join({uid_of(*pod), container["name"].text(), container["restartCount"].text()}, "/");
    current.insert(key);
    auto& log =
        logs_.try_emplace(key, Log{name_of_object(*pod), container["name"].text(), {replica, query_}}).first->second;
    log.complete = log.complete || !container["state"].has("running") || has_ended(job.state);
    // A pod that outlives its job would keep its stream open for ever.
    if (has_ended(job.state) && container["state"].has("running") && !log.reading_to_end) log.stream.reset();
  }
  for (auto& [key, log] : logs_) log.superseded = !current.contains(key);
  query_.tail.reset();  // containers that start from now on are shown whole
}

void PodLogFollower::open(Log& log) {
  log.reading_to_end = log.complete;
  log.delivered_at_start = log.cursor.delivered();
  auto request = api_.authorized(api_.path(kPod, log.pod) + "/log", log.cursor.begin(log.container, !log.complete));
  request.on_body = [this, &log](std::string_view bytes) { log.cursor.feed(bytes, sink_); };
  log.stream = streams_.open(request);
}

// A stream's end proves nothing unless the container had ended before it began.
void PodLogFollower::close(Log& log) {
  const auto response = log.stream->response().value_or(Response());
  log.stream.reset();
  const bool progressed = log.cursor.delivered() > log.delivered_at_start;
  log.failures = progressed || response.ok() ? 0 : log.failures + 1;
  log.retry = Deadline(real_clock(), Milliseconds(progressed ? 0 : std::min(2000, 200 + 100 * log.failures)));
  if (response.status == 401) api_.renew_login();
  if (response.status == 0 && !progressed && log.complete) count_from_end(api_, log.pod, log.container, log.cursor);
  if (response.ok() && log.reading_to_end) log.cursor.finish(sink_);
  log.finished =
      (response.ok() && log.reading_to_end) || response.status == 404 || (response.status == 400 && log.complete);
  if (response.status == 403 || (log.complete && log.failures >= kMostFailures)) {
    api_.context().reporter.warn(response.status == 0
                                     ? "the log of pod " + log.pod + " may be incomplete: the connection keeps breaking"
                                     : api_.error(response, "read the log of pod " + log.pod).what());
    log.finished = true;
  }
}

bool PodLogFollower::advance() {
  bool all_finished = true;
  for (auto& [key, log] : logs_) {
    if (log.stream && log.stream->ended()) close(log);
    if (!log.stream && log.superseded) log.finished = true;
    if (!log.stream && !log.finished && (log.retry.passed() || (log.complete && log.failures == 0))) open(log);
    all_finished = all_finished && log.finished;
  }
  return all_finished;
}

}  // namespace train::k8s
