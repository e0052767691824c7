#include "backends/common/kubernetes/logs/log_follower.hpp"

#include <utility>

#include "backends/common/kubernetes/logs/lost_logs.hpp"

namespace train::k8s {
namespace {

std::string id_of_run_before(ContainerLog log) {
  --log.restarts;
  return log.run_id();
}

}  // namespace

PodLogFollower::PodLogFollower(Api& api, StreamGroup& streams, LogQuery query, LogSink& sink)
    : api_(api), streams_(streams), query_(std::move(query)), sink_(sink) {}

void PodLogFollower::update(const JobStatus& job, const Pods& pods) {
  std::set<std::string> pod_uids;
  std::set<std::string> current_runs;
  for (const auto* pod : pods) {
    pod_uids.insert(uid_of(*pod));
    const auto current = find_container_log(job, *pod, query_);
    if (!current) continue;

    // With --tail, a replica's last lines are those of its current run.
    if (query_.tail) unwanted_runs_.insert(id_of_run_before(*current));
    const auto previous = find_previous_log(job, *pod, query_);
    if (previous && !unwanted_runs_.contains(previous->run_id())) {
      current_runs.insert(previous->run_id());
      track(*previous, has_ended(job.state));
    }
    current_runs.insert(current->run_id());
    track(*current, has_ended(job.state));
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

void PodLogFollower::track(const ContainerLog& source, bool job_ended) {
  const auto [entry, is_new] = logs_.try_emplace(source.run_id(), api_, streams_, source, query_, sink_);
  entry->second.update(source, job_ended);
  if (!is_new || source.restarts == 0) return;

  const auto run_before = id_of_run_before(source);
  const bool is_accounted_for = logs_.contains(run_before) || unwanted_runs_.contains(run_before);
  if (!is_accounted_for && source.start_time >= query_.since) report_earlier_runs(api_.context().reporter, source);
}

void PodLogFollower::report_unseen_replicas(const JobStatus& job, const Pods& pods) {
  if (has_seen_end_) return;
  has_seen_end_ = true;

  std::set<std::string> seen;
  for (const auto& [run_id, log] : logs_) seen.insert(log.source().replica);
  for (const auto* pod : pods) seen.insert(replica_name_of(*pod, job).value_or(""));
  report_deleted_logs(api_.context().reporter, job, query_, seen);
}

}  // namespace train::k8s
