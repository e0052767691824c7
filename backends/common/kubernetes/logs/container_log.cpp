#include "backends/common/kubernetes/logs/container_log.hpp"

#include "backends/common/kubernetes/render/container.hpp"
#include "backends/common/kubernetes/status/pods.hpp"
#include "core/http/url.hpp"

namespace train::k8s {
namespace {

// Enough for the timestamp at the start of a line.
constexpr int kProbeBytes = 64;

const Value& status_of_logged_container(const Value& pod) {
  const auto& main = main_status(pod);
  const auto& failed_init = failed_init_container(pod);
  const bool blocked_by_init = main["state"].has("waiting") && !failed_init.is_null();
  return blocked_by_init ? failed_init : main;
}

// `state` is a ContainerState.
void read_times(const Value& state, ContainerLog& log) {
  const auto& run = state[state.has("running") ? "running" : "terminated"];
  log.end_time = parse_time(run["finishedAt"].text());
  // A container that could not be started has the start time 0.
  const auto start_time = parse_time(run["startedAt"].text());
  log.start_time = start_time > Time() ? start_time : std::nullopt;
}

}  // namespace

std::string ContainerLog::run_id() const { return join({pod_uid, container, std::to_string(restarts)}, "/"); }

std::optional<ContainerLog> find_container_log(const JobStatus& job, const Value& pod, const LogQuery& query) {
  const auto replica = replica_name_of(pod, job);
  if (!replica || !query.selects(*replica)) return std::nullopt;

  const auto& container = status_of_logged_container(pod);
  const bool running = container["state"].has("running");
  const bool terminated = container["state"].has("terminated");
  const bool ran_before = container["lastState"].has("terminated");
  if (!running && !terminated && !ran_before) return std::nullopt;

  ContainerLog log{.replica = *replica,
                   .pod = name_of_object(pod),
                   .pod_uid = uid_of(pod),
                   .container = container["name"].text(),
                   .restarts = container["restartCount"].integer(),
                   .running = running,
                   .terminated = terminated,
                   .is_being_deleted = is_being_deleted(pod)};
  log.has_start_line = prints_start_line(pod["spec"]["containers"].find("name", log.container));
  read_times(container[running || terminated ? "state" : "lastState"], log);
  return log;
}

std::optional<ContainerLog> find_previous_log(const JobStatus& job, const Value& pod, const LogQuery& query) {
  auto log = find_container_log(job, pod, query);
  if (!log || !log->running || log->restarts == 0) return std::nullopt;

  --log->restarts;
  read_times(main_status(pod)["lastState"], *log);
  log->running = false;
  log->terminated = true;
  log->previous = true;
  return log;
}

StringMap for_run(const ContainerLog& log, StringMap query) {
  if (log.previous) query["previous"] = "true";
  return query;
}

std::string log_path(const Api& api, const ContainerLog& log) { return api.path(kPod, log.pod) + "/log"; }

StringMap timestamp_query(const ContainerLog& log, std::optional<std::int64_t> lines) {
  StringMap query{{"container", log.container}, {"timestamps", "true"}, {"limitBytes", std::to_string(kProbeBytes)}};
  if (lines) query["tailLines"] = std::to_string(*lines);
  return for_run(log, query);
}

std::optional<Time> read_timestamp(std::string_view reply) { return parse_time(reply.substr(0, reply.find(' '))); }

void resume_from_end(Api& api, const ContainerLog& log, LogCursor& cursor) {
  try {
    cursor.count_from_end([&](std::int64_t lines) {
      const auto response = api.send({.url = with_query(log_path(api, log), timestamp_query(log, lines))});
      if (!response.ok()) throw api.error(response, "read the log of pod " + log.pod);
      return read_timestamp(response.body);
    });
  } catch (const Error& error) {
    // Resuming by time may still get through.
    if (!error.is_from_service()) throw;
  }
}

}  // namespace train::k8s
