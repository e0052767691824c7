#include "backends/common/kubernetes/logs/log_follower.hpp"

#include <algorithm>
#include <utility>

#include "backends/common/kubernetes/logs/attempts.hpp"
#include "backends/common/kubernetes/logs/whole_tail.hpp"

namespace train::k8s {
namespace {

std::string id_of_run_before(ContainerLog log) {
  --log.restarts;
  return log.run_id();
}

}  // namespace

PodLogFollower::PodLogFollower(Api& api, StreamGroup& streams, LogQuery query, LogSink& sink)
    : api_(api), streams_(streams), query_(std::move(query)), sink_(sink), reporter_(api.context().reporter, query_) {}

void PodLogFollower::update(const JobStatus& job, const Pods& pods) {
  std::set<std::string> pod_uids;
  std::set<std::string> current_runs;
  // In the order of their attempts.
  auto oldest_first = pods;
  std::ranges::stable_sort(oldest_first, {}, [](const Value* pod) { return creation_timestamp(*pod); });
  for (const auto* pod : oldest_first) {
    pod_uids.insert(uid_of(*pod));
    const auto current = find_container_log(job, *pod, query_);
    if (!current) continue;

    // With --tail, a replica's last lines are those of its current run.
    if (query_.tail) unwanted_runs_.insert(id_of_run_before(*current));
    const auto previous = find_previous_log(job, *pod, query_);
    if (previous && !unwanted_runs_.contains(previous->run_id())) {
      current_runs.insert(previous->run_id());
      track(*previous, attempt_of(*previous, *pod, pods), has_ended(job.state));
    }
    current_runs.insert(current->run_id());
    track(*current, attempt_of(*current, *pod, pods), has_ended(job.state));
  }

  for (auto& [run_id, log] : logs_) {
    if (current_runs.contains(run_id)) continue;
    log.mark_gone(pod_uids.contains(log.source().pod_uid) ? "its container was restarted" : kPodWasDeleted);
  }
  if (has_ended(job.state)) report_unseen_replicas(job, pods);

  // --tail limits the lines from before we began. Containers that start later are shown in full.
  query_.tail.reset();
}

bool PodLogFollower::advance() {
  bool all_finished = true;
  for (auto& [run_id, log] : logs_) {
    const bool is_finished = log.advance();
    if (!is_finished) all_finished = false;
  }
  return all_finished;
}

void PodLogFollower::give_up(const std::string& cause) {
  for (auto& [run_id, log] : logs_) log.give_up(cause);
}

void PodLogFollower::track(ContainerLog source, int attempt, bool job_ended) {
  auto& latest = latest_attempts_[source.replica];
  const auto [numbered, is_new] = attempts_.try_emplace(source.run_id(), std::max(attempt, latest + 1));
  source.attempt = numbered->second;
  latest = std::max(latest, source.attempt);
  if (query_.attempt && *query_.attempt != source.attempt) return;

  const auto query = is_new ? with_whole_tail(api_, source, query_) : query_;
  const auto entry = logs_.try_emplace(source.run_id(), api_, streams_, source, query, sink_, reporter_).first;
  entry->second.update(source, job_ended);
  if (!is_new || source.restarts == 0 || query_.attempt || contains(query_.kept_replicas, source.replica)) return;

  const auto run_before = id_of_run_before(source);
  const bool is_accounted_for = logs_.contains(run_before) || unwanted_runs_.contains(run_before);
  if (!is_accounted_for && source.start_time >= query_.since) report_earlier_runs(reporter_, source);
}

void PodLogFollower::report_unseen_replicas(const JobStatus& job, const Pods& pods) {
  if (has_seen_end_) return;
  has_seen_end_ = true;

  std::set<std::string> seen;
  for (const auto& [run_id, log] : logs_) seen.insert(log.source().replica);
  for (const auto* pod : pods) seen.insert(replica_name_of(*pod, job).value_or(""));
  report_deleted_logs(reporter_, job, query_, seen);
}

}  // namespace train::k8s
