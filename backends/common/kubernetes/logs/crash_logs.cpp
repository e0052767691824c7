#include "backends/common/kubernetes/logs/crash_logs.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "backends/common/kubernetes/logs/container_log.hpp"
#include "backends/common/kubernetes/logs/pod_logs.hpp"

namespace train::k8s {
namespace {

constexpr int kCrashLinesSaved = 20;

struct CrashLineCollector : LogSink {
  // Of a very long line, the end will do.
  void write(const LogLine& line) override {
    if (!line.continues) lines.emplace_back(line.text);
  }

  Strings lines;
};

std::optional<ContainerLog> log_of_last_crash(const JobStatus& job, const Value& pod) {
  if (pod["spec"]["restartPolicy"].text() != "OnFailure" || is_being_deleted(pod)) return std::nullopt;

  const auto& state = main_status(pod)["state"];
  if (state.has("running")) return find_previous_log(job, pod, {});
  const bool has_succeeded = state.has("terminated") && state["terminated"]["exitCode"].integer() == 0;
  if (has_succeeded) return std::nullopt;
  return find_container_log(job, pod, {});
}

}  // namespace

void CrashLogs::update(const JobStatus& job, const Pods& pods) {
  for (const auto* pod : pods) {
    const auto log = log_of_last_crash(job, *pod);
    if (!log || crashes_[log->replica].run_id == log->run_id()) continue;

    auto& crash = crashes_[log->replica];
    crash.run_id = log->run_id();
    CrashLineCollector collector;
    try {
      read_last_lines(api_, *log, kCrashLinesSaved, collector);
    } catch (const Error& error) {
      if (!error.is_from_service()) throw;
    }
    if (!collector.lines.empty()) crash.lines = std::move(collector.lines);
  }
}

bool CrashLogs::replay(const JobStatus& job, const Pods& pods, const LogQuery& query, LogSink& sink) const {
  if (!query.tail || query.replicas.size() != 1) return false;
  const auto& replica = query.replicas.front();
  const auto crash = crashes_.find(replica);
  if (crash == crashes_.end() || crash->second.lines.empty()) return false;

  // The log of a pod that is being deleted is that of the run which the deletion cut short.
  const bool has_pod = std::ranges::any_of(
      pods, [&](const Value* pod) { return replica_name_of(*pod, job) == replica && !is_being_deleted(*pod); });
  if (has_pod) return false;

  const auto& lines = crash->second.lines;
  const auto count = std::min(lines.size(), static_cast<std::size_t>(*query.tail));
  for (const auto& line : std::span(lines).last(count)) sink.write({.replica = replica, .text = line});
  return true;
}

}  // namespace train::k8s
