#include "backends/common/kubernetes/status/job_status.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/common/kubernetes/client/kinds.hpp"
#include "backends/common/kubernetes/labels.hpp"
#include "backends/common/kubernetes/record.hpp"
#include "backends/common/kubernetes/status/replica_status.hpp"
#include "backends/common/kubernetes/status/restarts.hpp"

namespace train::k8s {
namespace {

// Every kind reports failure by the condition Failed, but success has three spellings.
const Value& success_condition(const Value& job) {
  const auto& kind = kind_of(job);
  if (kind == kJob || kind == kTrainJob) return true_condition(job, "Complete");
  if (kind == kJobSet) return true_condition(job, "Completed");
  return true_condition(job, "Succeeded");
}

const Value& failure_condition(const Value& job) { return true_condition(job, "Failed"); }

// The Job controller's reason when more pods have failed than it may replace.
bool hit_backoff_limit(const Value& job) { return failure_condition(job)["reason"].text() == "BackoffLimitExceeded"; }

bool has_pod_past_deadline(const Pods& pods) {
  return std::ranges::any_of(pods, [](const Value* pod) { return ran_past_deadline(*pod); });
}

// The pods of a Job or a JobSet have deadlines of their own. A list reads no pod that has ended, and goes by the time.
bool reached_pod_deadline(const Value& job, const Pods& pods) {
  const auto& condition = failure_condition(job);
  const auto& limit = job["spec"]["template"]["spec"]["activeDeadlineSeconds"];
  // A cancel gives pods a deadline too.
  if (kind_of(job) == kJob && limit.is_null()) return false;
  if (has_pod_past_deadline(pods) || condition["reason"].text() == "FailedIndexes") return true;

  const auto start = parse_time(job["status"]["startTime"].text());
  const auto end = parse_time(condition["lastTransitionTime"].text());
  return pods.empty() && !limit.is_null() && start && end && *end - *start >= Seconds(limit.integer());
}

// Messages hold the job's name, so no single word in them proves anything.
bool ran_out_of_time(const Value& job, const Pods& pods) {
  const auto& condition = failure_condition(job);
  const auto& reason = condition["reason"].text();
  if (!is_operator_job(job) && reached_pod_deadline(job, pods)) return true;
  // The only rule by which our JobSets fail at once is that for a Job's deadline.
  if (kind_of(job) == kJobSet) return reason == "FailJobSetFailurePolicyAction";
  if (!is_operator_job(job)) return reason == "DeadlineExceeded";

  const bool has_limit = job["spec"]["runPolicy"].has("activeDeadlineSeconds");
  return contains(condition["message"].text(), "longer than specified deadline") ||
         (has_limit && has_pod_past_deadline(pods));
}

std::optional<Time> transition_time(const Value& condition) {
  return parse_time(condition["lastTransitionTime"].text());
}

// Whether the job's own object says that it runs, which each kind does in its own way.
bool reports_running(const Value& job) {
  const auto has_ready = [](const Value& counts) { return counts["ready"].integer() > 0; };
  const auto& status = job["status"];
  return has_ready(status) ||                                                       // Job
         std::ranges::any_of(status["replicatedJobsStatus"].items(), has_ready) ||  // JobSet
         std::ranges::any_of(status["jobsStatus"].items(), has_ready) ||            // TrainJob
         has_condition(job, "Running");                                             // Training Operator's kinds
}

std::size_t count_in_state(const JobStatus& status, State state) {
  return static_cast<std::size_t>(std::ranges::count(status.replicas, state, &ReplicaStatus::state));
}

// Queued, preparing or running: a job is as far along as its slowest replica.
State state_of_active_job(const Value& job, const Pods& pods, const JobStatus& status) {
  if (pods.empty()) return reports_running(job) ? State::running : State::queued;

  // The Job controller sets these while it deletes the remaining pods, before it says Failed or Complete.
  const bool is_ending = has_condition(job, "FailureTarget") || has_condition(job, "SuccessCriteriaMet");
  if (is_ending && status.start_time) return State::running;

  // Replicas without a pod are among the queued ones. The others have a pod that waits for a node.
  const auto without_pod = count_replicas_without_pod(status.replicas.size(), pods);
  const bool waits_for_node = count_in_state(status, State::queued) > without_pod;
  // Once a replica has exited, a missing pod is taken to have been cleaned up, rather than to be still to come.
  const bool any_exited = count_in_state(status, State::succeeded) + count_in_state(status, State::failed) > 0;
  const bool waits_for_pod = without_pod > 0 && !any_exited;
  if (waits_for_node || waits_for_pod) return State::queued;

  return count_in_state(status, State::preparing) > 0 ? State::preparing : State::running;
}

// A container that its node restarts in place never shows as a failed pod, so say that it is failing.
std::string describe_restarts(const Pods& pods, const JobStatus& status) {
  for (const auto* pod : pods) {
    const auto exit_code = main_status(*pod)["lastState"]["terminated"]["exitCode"].integer();
    if (exit_code == 0) continue;

    const auto replica = replica_name_of(*pod, status);
    if (replica) return fmt::format("{} exited with code {} and was restarted", *replica, exit_code);
  }
  return {};
}

void set_active(const Value& job, const Pods& pods, JobStatus& status) {
  status.state = state_of_active_job(job, pods, status);
  if (status.state == State::running) status.reason = describe_restarts(pods, status);
}

void set_succeeded(const Value& job, JobStatus& status) {
  status.state = State::succeeded;
  status.end_time = transition_time(success_condition(job));
}

void set_failed(const Value& job, const Pods& pods, JobStatus& status) {
  const auto& condition = failure_condition(job);
  status.state = State::failed;
  status.end_time = transition_time(condition);

  const auto& message = condition["message"].text();
  if (ran_out_of_time(job, pods)) {
    status.reason = kRanOutOfTime;
  } else if (first_failure(status)) {
    blame_failed_replicas(status);
  } else if (hit_backoff_limit(job)) {
    status.reason = "a replica failed or was evicted, and its pod can no longer be read";
  } else {
    status.reason = message.empty() ? condition["reason"].text() : message;
  }
}

// Whether the Job controller may still be making or stopping pods that have not been seen.
bool awaits_job_controller(const Value& job) {
  if (kind_of(job) != kJob || is_suspended(job) || !failure_condition(job).is_null()) return false;
  // Kueue resumes a Job that was cancelled in its queue, for the second that it takes to fail.
  const bool was_stopped_in_queue = !label(job, kQueueLabel).empty() && annotation(job, kStartedAt) == kNeverStarted;
  const bool may_have_pods = job["spec"]["parallelism"].integer(1) > 0 || job["status"]["active"].integer() > 0;
  return !was_stopped_in_queue || may_have_pods;
}

// A cancel that broke off leaves its annotation on a job that can still make pods. It must be repeated.
bool may_still_start(const Value& job) {
  const bool is_stopped_by_suspension = kind_of(job) == kJobSet || kind_of(job) == kTrainJob;
  return is_stopped_by_suspension && !is_suspended(job) && !is_finished(job);
}

// For a job that `stop_job` has annotated. Its controller calls it failed or suspended, and neither is the news.
void set_stopped(const Value& job, const Pods& pods, Time stopped_at, JobStatus& status) {
  status.reason = annotation(job, kFailureAnnotation);

  const bool pods_have_ended = std::ranges::all_of(pods, [](const Value* pod) { return has_pod_ended(*pod); });
  if (awaits_job_controller(job) || may_still_start(job) || !pods_have_ended) {
    status.state = State::cancelling;
    return;
  }

  status.state = status.reason.empty() ? State::cancelled : State::failed;
  status.end_time = transition_time(failure_condition(job)).value_or(stopped_at);
}

// `status` has the job's state, and the start time that its pods give.
std::optional<Time> start_time_of(const Value& job, const Pods& pods, const JobStatus& status) {
  const auto& recorded = annotation(job, kStartedAt);
  if (const auto time = parse_time(recorded)) return time;

  // A job that train stopped as failed may have been stuck from the start.
  const bool stopped_before_start = recorded == kNeverStarted || !annotation(job, kFailureAnnotation).empty();
  const bool may_have_run = status.state == State::succeeded || (!is_waiting(status.state) && !stopped_before_start);
  // The controller's start time includes the wait for nodes, so it is only used when there is no pod to ask.
  if (pods.empty() && may_have_run) return parse_time(job["status"]["startTime"].text());
  return status.start_time;
}

// The user's own labels are those without a prefix: ours and the controllers' all have one.
StringMap user_labels(const Value& job) {
  auto labels = job["metadata"]["labels"].text_map();
  std::erase_if(labels, [](const auto& entry) { return contains(entry.first, "/"); });
  return labels;
}

}  // namespace

bool is_our_job(const Value& object) {
  return label(object, kManagedByLabel) == "train" && !annotation(object, kNameAnnotation).empty();
}

bool has_labels_of_job(const Value& object, const Value& job) {
  return label(object, kManagedByLabel) == "train" && label(object, kJobLabel) == name_of_object(job);
}

bool is_suspended(const Value& job) {
  // Training Operator's kinds keep it under runPolicy.
  return job["spec"]["suspend"].is_true() || job["spec"]["runPolicy"]["suspend"].is_true();
}

bool is_finished(const Value& job) { return !failure_condition(job).is_null() || !success_condition(job).is_null(); }

bool is_operator_job(const Value& job) { return kind_of(job).api_version == kTfJob.api_version; }

bool restarts_by_exit_code(const Value& job) {
  for (const auto& [key, replica_specs] : job["spec"].members()) {
    for (const auto& [type, spec] : replica_specs.members()) {
      if (spec["restartPolicy"].text() == "ExitCode") return true;
    }
  }
  return false;
}

bool failed_by_replica(const Value& job, const Pods& pods) {
  return !failure_condition(job).is_null() && annotation(job, kStoppedAt).empty() && !ran_out_of_time(job, pods);
}

void blame_failed_replicas(JobStatus& status) {
  status.reason = describe_failure(status);
  const auto* culprit = first_failure(status);
  if (culprit && contains(culprit->failure, kOutOfMemory)) {
    status.advice = "request more with --memory; /dev/shm counts toward the limit too";
  }
}

namespace {

JobStatus read_progress(const Value& job, const Pods& pods) {
  const auto replicas = replicas_of_layout(annotation(job, kRolesAnnotation));
  JobStatus status{.name = annotation(job, kNameAnnotation),
                   .native_id = name_of_object(job),
                   .instance = uid_of(job),
                   .identity = {annotation(job, kDigestAnnotation), annotation(job, kPartsAnnotation)},
                   .labels = user_labels(job),
                   .create_time = parse_time(creation_timestamp(job)),
                   .start_time = earliest_start(replicas.size(), pods),
                   .replicas = read_replicas(replicas, pods),
                   .restarts = count_restarts(job, replicas.size(), pods)};

  // Training Operator can add Failed after Succeeded, and then Failed is the truth.
  const bool failed = !failure_condition(job).is_null();
  const bool succeeded = !failed && !success_condition(job).is_null();
  const auto stopped_at = parse_time(annotation(job, kStoppedAt));

  // The order matters: a job can succeed before a cancel reaches it, and cancelling a job makes it fail.
  if (succeeded) {
    set_succeeded(job, status);
  } else if (stopped_at) {
    set_stopped(job, pods, *stopped_at, status);
  } else if (failed) {
    set_failed(job, pods, status);
  } else {
    set_active(job, pods, status);
  }
  if (has_ended(status.state)) stop_unfinished_replicas(status);
  status.start_time = start_time_of(job, pods, status);
  return status;
}

}  // namespace

JobStatus read_status(const Value& job, const Pods& pods) {
  auto status = read_progress(job, pods);
  read_record(job, status);
  return status;
}

JobStatus read_overview(const Value& job, const Pods& pods) {
  auto status = read_progress(job, pods);
  read_brief_record(job, status);

  // The pods that have succeeded were not read, which makes their replicas look as if they were still to come.
  const auto is_live = [](const Value* pod) { return !has_pod_ended(*pod); };
  const bool any_pending = std::ranges::any_of(pods, [](const Value* pod) { return is_pod_pending(*pod); });
  if (status.state == State::queued && std::ranges::any_of(pods, is_live) && !any_pending)
    status.state = State::running;
  return status;
}

}  // namespace train::k8s
