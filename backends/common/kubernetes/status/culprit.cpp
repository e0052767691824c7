#include "backends/common/kubernetes/status/culprit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "backends/common/kubernetes/labels.hpp"
#include "backends/common/kubernetes/status/child_jobs.hpp"
#include "backends/common/kubernetes/status/job_status.hpp"
#include "backends/common/kubernetes/status/replica_status.hpp"
#include "core/document/json.hpp"

namespace train::k8s {
namespace {

constexpr const char* kLostItsPod = "was evicted, or its pod was deleted";

// When the deletion was asked for. The deletionTimestamp is when its grace period ends.
std::optional<Time> deletion_time(const Value& pod) {
  const auto deadline = parse_time(pod["metadata"]["deletionTimestamp"].text());
  if (!deadline) return std::nullopt;
  return *deadline - Seconds(pod["metadata"]["deletionGracePeriodSeconds"].integer());
}

// The last run of the main container that failed, if the node restarts it in place.
const Value& last_crash(const Value& pod) {
  const auto& container = main_status(pod);
  const auto& current = container["state"]["terminated"];
  // Being deleted ends the current run too, and that is no crash.
  const bool has_just_crashed = current["exitCode"].integer() != 0 && !is_being_deleted(pod);
  return has_just_crashed ? current : container["lastState"]["terminated"];
}

std::optional<Suspect> suspect_in(const Replica& replica, const Value& pod) {
  if (has_condition(pod, kEvictionCondition)) {
    Suspect suspect{.sign = Suspect::Sign::evicted, .status = read_failed_run(replica, pod, Value())};
    suspect.status.end_time = parse_time(true_condition(pod, kEvictionCondition)["lastTransitionTime"].text());
    return suspect;
  }

  const auto& crash = last_crash(pod);
  // The kubelet makes up a run with this reason for a container that it has removed.
  if (crash["exitCode"].integer() != 0 && crash["reason"].text() != "ContainerStatusUnknown") {
    return Suspect{.sign = Suspect::Sign::crashed,
                   .status = read_failed_run(replica, pod, crash),
                   .restarts = main_status(pod)["restartCount"].integer()};
  }

  if (!is_being_deleted(pod)) return std::nullopt;
  return Suspect{
      .sign = Suspect::Sign::deleted,
      .status = {.replica = replica, .state = State::failed, .end_time = deletion_time(pod), .failure = kLostItsPod}};
}

// The Job controller's message for our FailJob rule: "Pod NAMESPACE/NAME has condition DisruptionTarget matching ...".
std::optional<int> rank_of_evicted_pod(const Value& batch_job) {
  const auto& condition = true_condition(batch_job, "Failed");
  const auto parts = split_once(condition["message"].text(), fmt::format(" has condition {}", kEvictionCondition));
  if (condition["reason"].text() != "PodFailurePolicy" || !parts) return std::nullopt;

  const int first_rank = rank_of(batch_job["spec"]["template"]);
  if (batch_job["spec"]["completionMode"].text() != "Indexed") return first_rank;

  // The pods of an Indexed Job are called JOB-INDEX-RANDOM.
  const auto words = split(parts->first, "-");
  const auto index = words.size() < 3 ? std::nullopt : to_integer(words[words.size() - 2]);
  if (!index || *index >= kMaxReplicas) return std::nullopt;
  return first_rank + static_cast<int>(*index);
}

std::optional<ReplicaStatus> failure_of_rank(const JobStatus& status, std::int64_t rank, std::string failure) {
  if (rank < 0 || rank >= std::ssize(status.replicas)) return std::nullopt;
  const auto& replica = status.replicas[static_cast<std::size_t>(rank)].replica;
  return ReplicaStatus{.replica = replica, .state = State::failed, .failure = std::move(failure)};
}

// The Job whose failure failed `job`: the job itself, or one that its JobSet made. Null if there is none.
Value failed_batch_job(Api& api, const Value& job) {
  if (kind_of(job) == kJob) return job;
  if (is_operator_job(job)) return {};

  const auto& message = true_condition(job, "Failed")["message"].text();
  for (const auto& child : current_child_jobs(api, job)) {
    if (contains(message, fmt::format("first failed job: {})", name_of_object(child)))) return child;
  }
  return {};
}

std::optional<ReplicaStatus> recorded_culprit(const Value& job, const JobStatus& status) {
  const auto record = parse_json(annotation(job, kCulpritAnnotation)).value_or(Value());
  auto culprit = failure_of_rank(status, record["rank"].integer(-1), record["failure"].text());
  if (culprit && record.has("exitCode")) culprit->exit_code = static_cast<int>(record["exitCode"].integer());
  return culprit;
}

std::size_t rank_in(const JobStatus& status, const Replica& replica) {
  const auto found = std::ranges::find_if(
      status.replicas, [&](const ReplicaStatus& other) { return other.replica.name() == replica.name(); });
  return static_cast<std::size_t>(found - status.replicas.begin());
}

void record_culprit(Api& api, const Value& job, const JobStatus& status, const ReplicaStatus& culprit) {
  Value record = Map{{"rank", static_cast<int>(rank_in(status, culprit.replica))}};
  if (culprit.exit_code) record.set("exitCode", *culprit.exit_code);
  record.set_unless_empty("failure", culprit.failure);

  Value annotations = Map{{kCulpritAnnotation, to_json(record)}};
  if (status.start_time) annotations.set(kStartedAt, format_time(*status.start_time));
  try {
    api.patch(kind_of(job), job, Map{{"metadata", Map{{"annotations", annotations}}}});
  } catch (const Error& error) {
    // Whoever may read a job may wait for it.
    if (!error.is_from_service()) throw;
  }
}

void blame(ReplicaStatus culprit, JobStatus& status) {
  // Replicas that failed because they lost this one come after it.
  culprit.end_time = Time();
  const auto rank = rank_in(status, culprit.replica);
  culprit.native_id = status.replicas.at(rank).native_id;
  culprit.node = status.replicas.at(rank).node;
  status.replicas.at(rank) = std::move(culprit);
  blame_failed_replicas(status);
}

// Replicas of which one has failed, and what is known of how.
struct FailedGroup {
  int first_rank = 0;
  std::int64_t size = 0;
  std::string failure;

  [[nodiscard]] bool has_rank(std::size_t rank) const {
    return std::cmp_greater_equal(rank, first_rank) && std::cmp_less(rank, first_rank + size);
  }
};

// The Training Operator says "... because 1 Worker replica(s) failed.", and keeps a pod that fails by itself.
std::optional<FailedGroup> failed_replica_type(const Value& job, const std::string& message) {
  for (const auto& [key, replica_specs] : job["spec"].members()) {
    if (!key.ends_with("ReplicaSpecs")) continue;
    for (const auto& [type, spec] : replica_specs.members()) {
      if (!contains(message, fmt::format(" {} replica(s) failed", type))) continue;
      return FailedGroup{
          .first_rank = rank_of(spec["template"]), .size = spec["replicas"].integer(1), .failure = kLostItsPod};
    }
  }
  return std::nullopt;
}

std::optional<FailedGroup> find_failed_group(const Value& job, const Value& batch_job, const JobStatus& status) {
  const auto& message = true_condition(job, "Failed")["message"].text();
  // A runtime may have other Jobs, such as one that downloads a dataset.
  const bool is_out_of_restarts =
      kind_of(job) == kTrainJob ? contains(message, fmt::format("first failed job: {}-node-", name_of_object(job)))
                                : is_operator_job(job) && contains(message, "specified backoff limit");
  if (is_out_of_restarts) {
    return FailedGroup{.size = std::ssize(status.replicas),
                       .failure = "failed or was evicted, and its pod was deleted with its exit code and log"};
  }
  if (is_operator_job(job)) return failed_replica_type(job, message);

  const bool lost_a_pod = true_condition(batch_job, "Failed")["reason"].text() == "BackoffLimitExceeded";
  if (kind_of(job) == kTrainJob || !lost_a_pod) return std::nullopt;
  return FailedGroup{.first_rank = rank_of(batch_job["spec"]["template"]),
                     .size = batch_job["spec"]["completions"].integer(1),
                     .failure = "failed or was evicted, and its pod was deleted"};
}

void blame_group(const FailedGroup& group, JobStatus& status) {
  const auto first = failure_of_rank(status, group.first_rank, group.failure);
  const auto last = failure_of_rank(status, group.first_rank + group.size - 1, group.failure);
  if (!first || !last) return;
  if (group.size == 1) {
    blame(*first, status);
    return;
  }

  const bool has_one_role = first->replica.role == last->replica.role;
  const auto who = has_one_role ? fmt::format("one {} replica", name_of(first->replica.role)) : "a replica";
  status.reason = fmt::format("{} {}", who, group.failure);
  status.advice = "the cluster does not record which; `train wait` names the replica if it runs at the time";
}

}  // namespace

void Suspects::observe(const JobStatus& job, const Pods& pods) {
  replica_count_ = job.replicas.size();
  const bool had_deletion = any_shows(Suspect::Sign::deleted);

  const auto newest = newest_pod_by_rank(replica_count_, pods);
  for (std::size_t rank = 0; rank < newest.size(); ++rank) {
    if (!newest[rank]) continue;
    seen_ranks_.insert(rank);
    const auto suspect = suspect_in(job.replicas[rank].replica, *newest[rank]);
    if (!suspect) {
      suspects_.erase(rank);
      continue;
    }

    // Later deletions follow from the first.
    if (suspect->sign == Suspect::Sign::deleted && had_deletion) continue;

    // A pod's deletion disturbs what it says of its containers, so only a stronger sign counts from then on.
    const auto known = suspects_.find(rank);
    const bool adds_nothing =
        known != suspects_.end() && is_being_deleted(*newest[rank]) && suspect->sign <= known->second.sign;
    if (!adds_nothing) suspects_.insert_or_assign(rank, *suspect);
  }
}

std::optional<ReplicaStatus> Suspects::likeliest() const {
  const auto weight = [](const Suspect& suspect) { return std::pair(suspect.sign, suspect.restarts); };
  std::pair heaviest(Suspect::Sign::deleted, std::int64_t{0});
  for (const auto& [rank, suspect] : suspects_) heaviest = std::max(heaviest, weight(suspect));

  const bool saw_every_replica = seen_ranks_.size() == replica_count_;
  if (!saw_every_replica && heaviest.first != Suspect::Sign::evicted) return std::nullopt;

  JobStatus equals;
  for (const auto& [rank, suspect] : suspects_) {
    if (weight(suspect) == heaviest) equals.replicas.push_back(suspect.status);
  }
  const auto* first = first_failure(equals);
  if (!first) return std::nullopt;

  // Pods that were deleted in the same second cannot be told from those that the job's failure took along.
  const auto ties = std::ranges::count(equals.replicas, first->end_time, &ReplicaStatus::end_time);
  if (heaviest.first == Suspect::Sign::deleted && ties > 1) return std::nullopt;
  return *first;
}

bool Suspects::any_shows(Suspect::Sign sign) const {
  return std::ranges::any_of(suspects_, [&](const auto& entry) { return entry.second.sign == sign; });
}

void find_culprit(Api& api, const Value& job, const Pods& pods, const Suspects& suspects, JobStatus& status) {
  if (!failed_by_replica(job, pods)) return;
  if (const auto recorded = recorded_culprit(job, status)) {
    blame(*recorded, status);
    return;
  }

  const auto batch_job = failed_batch_job(api, job);
  if (!status.start_time && pods.empty()) status.start_time = parse_time(batch_job["status"]["startTime"].text());

  const auto evicted = failure_of_rank(status, rank_of_evicted_pod(batch_job).value_or(-1), "was evicted");
  const auto suspect = suspects.likeliest();
  if (evicted) {
    // The pod's own condition also says why it was evicted.
    const bool saw_it = suspect && suspect->replica.name() == evicted->replica.name();
    blame(saw_it ? *suspect : *evicted, status);
    return;
  }

  // A failure outside the group that the controller blames is that of a replica which lost its peer.
  const auto group = find_failed_group(job, batch_job, status);
  const auto may_be_cause = [&](const ReplicaStatus& replica) {
    return replica.state == State::failed && (!group || group->has_rank(rank_in(status, replica.replica)));
  };
  if (std::ranges::any_of(status.replicas, may_be_cause)) return;

  if (suspect && may_be_cause(*suspect)) {
    record_culprit(api, job, status, *suspect);
    blame(*suspect, status);
    return;
  }
  // To a user who may not list pods, they only seem to be gone.
  const bool can_see_pods = !pods.empty() || (group && api.try_list(kPod, pod_selector(job)));
  if (group && can_see_pods) blame_group(*group, status);
}

}  // namespace train::k8s
