// Kubernetes has no way to cancel a job. Where the kind allows it, we make the job fail. Suspending it comes second,
// because a suspended job never ends, so its time to live never deletes it, and Kueue takes it for one to resume.

#include "backends/common/kubernetes/status/stop.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "backends/common/kubernetes/labels.hpp"
#include "backends/common/kubernetes/status/child_jobs.hpp"
#include "backends/common/kubernetes/status/job_status.hpp"
#include "backends/common/kubernetes/status/keep_pods.hpp"
#include "backends/common/kubernetes/status/kueue.hpp"
#include "backends/common/kubernetes/status/remove.hpp"
#include "core/base/clock.hpp"
#include "core/os/signals.hpp"
#include "core/os/time_limit.hpp"

namespace train::k8s {
namespace {

// How long a controller gets to fail a job, before the job is suspended instead.
constexpr Seconds kTimeToFail{5};
constexpr Milliseconds kPauseBetweenChecks{200};
// How long a suspended job is watched, in case Kueue resumes it.
constexpr Seconds kTimeToStaySuspended{1};

// The patch that tells `read_status` who stopped the job. Null if it was stopped before.
Value stop_annotations(const Value& job, const std::string& failure, std::optional<Time> start_time, Time now) {
  if (!annotation(job, kStoppedAt).empty()) return {};

  Value annotations;
  annotations.set(kStoppedAt, format_time(now));
  annotations.set(kStartedAt, start_time ? format_time(*start_time) : kNeverStarted);
  annotations.set_unless_empty(kFailureAnnotation, failure);
  return Map{{"metadata", Map{{"annotations", annotations}}}};
}

Value with_spec(Value patch, Value spec) {
  patch.set("spec", std::move(spec));
  return patch;
}

Value with_labels(Value patch, const StringMap& labels) {
  patch.slot("metadata").set("labels", labels);
  return patch;
}

Value with_nudge(Value patch, Time now) {
  patch.slot("metadata").slot("annotations").set(kNudgedAt, format_time(now));
  return patch;
}

// The job as it is now. Nothing if it has ended or is gone, and so cannot run again.
std::optional<Value> read_if_unfinished(Api& api, const Value& job) {
  auto current = api.get(kind_of(job), name_of_object(job));
  if (!current || uid_of(*current) != uid_of(job) || is_finished(*current)) return std::nullopt;
  return current;
}

Error not_stopped_error(const Value& job, std::string_view cause) {
  const auto& name = annotation(job, kNameAnnotation);
  return {ErrorKind::rejected, fmt::format("cannot make sure that job {} stays cancelled: {}", name, cause),
          fmt::format("end it with `train delete {}`", shell_quote(name))};
}

void check_stays_suspended(Api& api, const Value& job) {
  api.context().clock.sleep(kTimeToStaySuspended);
  const auto current = read_if_unfinished(api, job);
  if (current && !is_suspended(*current)) throw not_stopped_error(job, "Kueue has resumed it");
}

void suspend_for_good(Api& api, const Value& job, const Value& annotations) {
  const auto& kind = kind_of(job);
  Value suspension = Map{{"suspend", true}};
  if (is_operator_job(job)) suspension = Map{{"runPolicy", suspension}};

  // Kueue can be set to manage jobs that name no queue, so every job gets its labels.
  const bool names_queue = !label(job, kQueueLabel).empty();
  const auto workloads = names_queue ? kueue_workloads(api, job) : KueueWorkloads();
  // Kueue refuses them on a JAXJob. If it resumes one, the limit from `stop_operator_job` fails it before it has a pod.
  const bool takes_labels = kind != kJaxJob;
  const auto labelled = [&](const Value& patch, const StringMap& labels) {
    return takes_labels ? with_labels(patch, labels) : patch;
  };
  try {
    api.patch(kind, job, labelled(with_spec({}, suspension), labels_that_detach_from_kueue()));
    deactivate_workloads(api, workloads);
    // The annotations come last: a cancel that breaks off before this does not count, and can be repeated.
    api.patch(kind, job, labelled(annotations, labels_that_end_workload(job, workloads)));
  } catch (const ApiError& error) {
    if (error.kind() != ErrorKind::rejected) throw;
    throw not_stopped_error(job, error.what());
  }

  delete_job_code(api, job);
  delete_after_ttl(api, job);
  if (names_queue && takes_labels) check_stays_suspended(api, job);
}

void stop_batch_job(Api& api, const Value& job, const Value& annotations) {
  // A suspended Job's deadline waits for it to be resumed. With no parallelism it needs no quota, so Kueue resumes it
  // at once, and it then fails without making a pod.
  api.patch(kJob, job, with_spec(annotations, Map{{"parallelism", 0}, {"activeDeadlineSeconds", 1}}));
}

void stop_operator_job(Api& api, const Value& job, const Value& annotations) {
  // The operator compares restarts with this limit before it makes any pod, and even none exceeds -1. Its deadline is
  // less dependable: that applies only once all pods could be made. It checks neither while the job is suspended.
  const Value policy = Map{{"backoffLimit", -1}, {"activeDeadlineSeconds", 1}, {"suspend", false}};
  const auto patch = with_spec(annotations, Map{{"runPolicy", policy}});

  auto& clock = api.context().clock;
  const Deadline timeout(clock, kTimeToFail);
  bool needs_patch = true;
  while (true) {
    if (needs_patch) api.patch(kind_of(job), job, with_nudge(patch, clock.now()));
    clock.sleep(kPauseBetweenChecks);

    const auto current = read_if_unfinished(api, job);
    if (!current) return;
    // Kueue may suspend the job again before the operator has seen it. Any other patch would only make the operator's
    // own update of the job conflict.
    needs_patch = is_suspended(*current);
    if (!timeout.passed()) continue;

    const bool deadline_applies = !is_suspended(*current) && (*current)["status"].has("startTime");
    if (!deadline_applies) suspend_for_good(api, job, annotations);
    return;
  }
}

// The Job controller sets FailureTarget as soon as it knows, and Failed once the pods are gone. Empty before that.
const std::string& reason_for_failing(const Value& child) {
  const auto& failed = true_condition(child, "Failed");
  return (failed.is_null() ? true_condition(child, "FailureTarget") : failed)["reason"].text();
}

// A JobSet's policy makes a Job's deadline final, but another failure may restart it, with Jobs that have no deadline.
bool is_sure_to_fail(const Value& job_set, const List& children) {
  std::int64_t expected = 0;
  for (const auto& group : job_set["spec"]["replicatedJobs"].items()) expected += group["replicas"].integer(1);

  const auto cannot_restart_it = [](const Value& child) {
    return reason_for_failing(child) == "DeadlineExceeded" || has_condition(child, "Complete");
  };
  return !children.empty() && std::ssize(children) >= expected && std::ranges::all_of(children, cannot_restart_it);
}

// A JobSet has no deadline of its own, so its Jobs get one. False if that is not sure to end it.
bool fail_job_set(Api& api, const Value& job_set) {
  auto& clock = api.context().clock;
  const Deadline timeout(clock, kTimeToFail);
  while (!timeout.passed()) {
    const auto current = read_if_unfinished(api, job_set);
    if (!current) return true;
    if (is_suspended(*current)) return false;

    const auto children = current_child_jobs(api, *current);
    if (is_sure_to_fail(*current, children)) return true;
    for (const auto& child : children) {
      const bool has_deadline = child["spec"]["activeDeadlineSeconds"].integer() == 1;
      if (has_deadline || is_finished(child)) continue;
      try {
        api.patch(kJob, child, with_spec({}, Map{{"activeDeadlineSeconds", 1}}));
      } catch (const ApiError& error) {
        if (!error.is_forbidden_or_missing()) throw;
        return false;
      }
    }
    clock.sleep(kPauseBetweenChecks);
  }
  return false;
}

void stop_job_set(Api& api, const Value& job_set, const Value& annotations) {
  if (!is_suspended(job_set)) {
    // The annotations must be there before the JobSet fails, or it would be read as a real failure.
    api.patch(kJobSet, job_set, annotations);
    if (fail_job_set(api, job_set)) return;
  }
  suspend_for_good(api, job_set, annotations);
}

void stop_controller(Api& api, const Value& job, const Value& annotations) {
  const auto& kind = kind_of(job);
  if (kind == kJob) {
    stop_batch_job(api, job, annotations);
  } else if (kind == kJobSet) {
    stop_job_set(api, job, annotations);
  } else if (kind == kTrainJob) {
    // Its deadline cannot be changed.
    suspend_for_good(api, job, annotations);
  } else {
    stop_operator_job(api, job, annotations);
  }
}

// For an operator's job that is active, and whose deadline counts from `since`.
bool has_deadline_passed(const Value& job, const std::string& since, Time now) {
  if (!is_operator_job(job) || is_suspended(job) || is_finished(job)) return false;
  const auto& limit = job["spec"]["runPolicy"]["activeDeadlineSeconds"];
  const auto start = parse_time(since);
  return start && !limit.is_null() && std::chrono::floor<Seconds>(now - *start).count() >= limit.integer();
}

}  // namespace

void stop_job(Api& api, const Value& job, const std::string& failure, std::optional<Time> start_time) {
  const auto annotations = stop_annotations(job, failure, start_time, api.context().clock.now());
  try {
    stop_and_keep_pods(api, job);
  } catch (const Error&) {
    // The controller would start the program again in place of each pod that it has lost by now.
    forget_interruption();
    const auto limit = TimeLimit::at_least(kTimeToFail);
    stop_controller(api, job, annotations);
    throw;
  }
  stop_controller(api, job, annotations);
}

bool is_overdue_unnoticed(const Value& job, Time now) {
  return has_deadline_passed(job, job["status"]["startTime"].text(), now);
}

bool is_overdue_unstarted(const Value& job, Time now) {
  // Time in a queue does not count, and nothing records when such a job left it.
  const bool has_unknown_start = !label(job, kQueueLabel).empty() || has_condition(job, "Suspended");
  if (has_unknown_start || job["status"].has("startTime") || !annotation(job, kStoppedAt).empty()) return false;
  return has_deadline_passed(job, creation_timestamp(job), now);
}

bool has_waited_past_pod_deadline(const Value& job, Time now) {
  if (is_suspended(job) || is_finished(job) || !annotation(job, kStoppedAt).empty()) return false;
  const bool is_job_set = kind_of(job) == kJobSet;
  // Time in a queue does not count, and nothing records when a JobSet left it.
  if (is_job_set && !label(job, kQueueLabel).empty()) return false;

  const auto& spec = is_job_set ? job["spec"]["replicatedJobs"].first()["template"]["spec"] : job["spec"];
  const auto& limit = spec["template"]["spec"]["activeDeadlineSeconds"];
  const auto start = parse_time(is_job_set ? creation_timestamp(job) : job["status"]["startTime"].text());
  return start && !limit.is_null() && spec.has("activeDeadlineSeconds") && now - *start >= Seconds(limit.integer());
}

void nudge_operator(Api& api, const Value& job) {
  try {
    api.patch(kind_of(job), job, with_nudge({}, api.context().clock.now()));
  } catch (const ApiError& error) {
    if (error.kind() != ErrorKind::rejected) throw;
  }
}

}  // namespace train::k8s
