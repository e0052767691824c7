#include "backends/common/kubernetes/status/replica_status.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/common/kubernetes/client/kinds.hpp"

namespace train::k8s {
namespace {

bool is_newer_pod(const Value& pod, const Value& other) {
  if (creation_timestamp(pod) != creation_timestamp(other)) return creation_timestamp(pod) > creation_timestamp(other);
  // Timestamps are in whole seconds, and a pod can be replaced within one.
  return !has_pod_ended(pod) && has_pod_ended(other);
}

// The launcher can hide an exit code from the Training Operator, and then leaves it in the termination message.
int exit_code_of(const Value& terminated) {
  const auto [words, code] = cut(trim(terminated["message"].text()), "train: exited with code ");
  const auto reported = words.empty() ? to_integer(code) : std::nullopt;
  return static_cast<int>(reported.value_or(terminated["exitCode"].integer()));
}

std::string describe_out_of_memory(const Value& pod) {
  const auto& container = pod["spec"]["containers"].find("name", main_container(pod));
  const auto& limit = container["resources"]["limits"]["memory"].text();
  if (limit.empty()) return kOutOfMemory;
  return fmt::format("{} at its limit of {}", kOutOfMemory, limit);
}

// Why a pod failed, where there is more to say than its exit code. The first rule that applies wins.
std::string describe_pod_failure(const Value& pod, const Value& terminated) {
  const auto& reason = terminated["reason"].text();
  if (reason == "OOMKilled") return describe_out_of_memory(pod);
  if (reason == "StartError" || reason == "ContainerCannotRun")
    return "could not start: " + terminated["message"].text();

  // The kubelet gives the whole pod a reason when it evicts or refuses it, or shuts down.
  const auto& status = pod["status"];
  if (status.has("reason")) {
    return fmt::format("was stopped by its node ({}): {}", status["reason"].text(), trim(status["message"].text()));
  }

  const auto& eviction = true_condition(pod, kEvictionCondition);
  if (!eviction.is_null()) return "was evicted: " + eviction["message"].text();

  const auto& init = failed_init_container(pod);
  if (terminated.is_null() && !init.is_null()) {
    return fmt::format("failed in its init container {}, with code {}", init["name"].text(),
                       init["state"]["terminated"]["exitCode"].integer());
  }
  return {};
}

State state_of_live_pod(const Value& pod) {
  const auto& container = main_status(pod);
  // A container that waits to be restarted does not put its replica back to preparing.
  const bool has_started = container["state"].has("running") || container["restartCount"].integer() > 0;
  if (has_started) return State::running;
  return is_pod_scheduled(pod) ? State::preparing : State::queued;
}

ReplicaStatus read_replica(const Replica& replica, const Value& pod) {
  // The main container counts before the pod's phase, which waits for sidecars too.
  const auto& terminated = main_status(pod)["state"]["terminated"];
  if (terminated.is_null() && !has_pod_ended(pod)) return {.replica = replica, .state = state_of_live_pod(pod)};

  // Controllers stop a pod by deleting it. That is no failure of its own, unless it is an eviction.
  const bool was_stopped = is_being_deleted(pod) && !has_condition(pod, kEvictionCondition);
  if (was_stopped || ran_past_deadline(pod)) return {.replica = replica, .state = State::cancelled};

  const bool exited_by_itself = !terminated.is_null() && !is_being_deleted(pod);
  const bool succeeded =
      exited_by_itself ? terminated["exitCode"].integer() == 0 : pod["status"]["phase"].text() == "Succeeded";
  ReplicaStatus status = read_failed_run(replica, pod, terminated);
  if (!exited_by_itself) status.exit_code.reset();
  if (succeeded) {
    status.state = State::succeeded;
    status.failure.clear();
  }
  return status;
}

}  // namespace

Pods newest_pod_by_rank(std::size_t replica_count, const Pods& pods) {
  Pods newest(replica_count, nullptr);
  for (const auto* pod : pods) {
    const auto rank = static_cast<std::size_t>(rank_of(*pod));
    if (rank >= replica_count) continue;
    if (!newest[rank] || is_newer_pod(*pod, *newest[rank])) newest[rank] = pod;
  }
  return newest;
}

ReplicaStatus read_failed_run(const Replica& replica, const Value& pod, const Value& terminated) {
  ReplicaStatus status{.replica = replica,
                       .state = State::failed,
                       .end_time = parse_time(terminated["finishedAt"].text()),
                       .failure = describe_pod_failure(pod, terminated)};
  if (!terminated.is_null()) status.exit_code = exit_code_of(terminated);
  return status;
}

std::vector<ReplicaStatus> read_replicas(const std::vector<Replica>& replicas, const Pods& pods) {
  const auto newest = newest_pod_by_rank(replicas.size(), pods);
  std::vector<ReplicaStatus> statuses;
  statuses.reserve(replicas.size());
  for (std::size_t rank = 0; rank < replicas.size(); ++rank) {
    if (newest[rank]) {
      statuses.push_back(read_replica(replicas[rank], *newest[rank]));
      statuses.back().native_id = name_of_object(*newest[rank]);
      statuses.back().node = (*newest[rank])["spec"]["nodeName"].text();
    } else {
      statuses.push_back({.replica = replicas[rank], .state = State::queued});
    }
  }
  return statuses;
}

std::optional<Time> earliest_start(std::size_t replica_count, const Pods& pods) {
  std::optional<Time> earliest;
  for (const auto* pod : pods) {
    if (static_cast<std::size_t>(rank_of(*pod)) >= replica_count) continue;

    // Both `running` and `terminated` have a start time.
    for (const auto& [state, details] : main_status(*pod)["state"].members()) {
      const auto start = parse_time(details["startedAt"].text());
      // A container that could not start reports the start of 1970.
      if (!start || *start <= Time()) continue;
      if (!earliest || *start < *earliest) earliest = start;
    }
  }
  return earliest;
}

std::size_t count_replicas_without_pod(std::size_t replica_count, const Pods& pods) {
  const auto newest = newest_pod_by_rank(replica_count, pods);
  return static_cast<std::size_t>(std::ranges::count(newest, nullptr));
}

}  // namespace train::k8s
