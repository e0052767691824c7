#include "backends/common/kubernetes/status/keep_pods.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "backends/common/kubernetes/status/child_jobs.hpp"
#include "backends/common/kubernetes/status/job_status.hpp"
#include "backends/common/kubernetes/status/pods.hpp"
#include "core/os/parallel.hpp"
#include "core/os/signals.hpp"
#include "core/os/time_limit.hpp"

namespace train::k8s {
namespace {

// A controller would adopt the pod again by these. The first two are a Job's, before and since Kubernetes 1.27.
constexpr std::array kSelectedLabels{"controller-uid", "batch.kubernetes.io/controller-uid",
                                     "training.kubeflow.org/operator-name"};

// Half of the time after which a Job's controller replaces the pods. The rest is for stopping the job.
constexpr Milliseconds kTimeToLetGo{500};

bool has_log_to_keep(const Value& pod) {
  const auto& container = main_status(pod);
  const bool has_run = container["state"].has("running") || container["state"].has("terminated") ||
                       container["lastState"].has("terminated");
  return has_run && !is_being_deleted(pod);
}

Value release_and_stop(const Value& job, const Value& pod) {
  Value labels = Map();
  for (const auto* name : kSelectedLabels) labels.set(name, Value());
  // Not as its controller. The garbage collector deletes the pod with its owner all the same.
  const auto owner = reference_to_owner(job);

  Value patch = Map{{"metadata", Map{{"labels", labels}, {"ownerReferences", List(1, owner)}}}};
  if (!has_pod_ended(pod)) patch.set("spec", Map{{"activeDeadlineSeconds", 1}});
  return patch;
}

// The Job controller removes its finalizer from a pod as soon as it sees that it has lost the pod.
bool is_tracked_by_job_controller(const Value& pod) {
  return contains(pod["metadata"]["finalizers"].texts(), "batch.kubernetes.io/job-tracking");
}

// A controller hears of pods and of jobs separately. If it hears of the job's stop first, it deletes the pods that it
// still takes for its own. This ends at the deadline, or when the server fails, since the stop matters more.
void wait_for_controller_to_let_go(Api& api, const Value& job, const List& released, const Deadline& deadline) {
  constexpr Milliseconds kPauseBetweenLooks{20};
  std::set<std::string> awaited;
  for (const auto& pod : released) {
    if (is_tracked_by_job_controller(pod)) awaited.insert(name_of_object(pod));
  }
  if (awaited.empty()) return;

  const auto is_held = [&](const Value& pod) {
    return awaited.contains(name_of_object(pod)) && is_tracked_by_job_controller(pod);
  };
  auto& clock = api.context().clock;
  try {
    const TimeLimit limit(clock, std::min(deadline.left(), time_left().value_or(Milliseconds::max())));
    do {
      clock.sleep(kPauseBetweenLooks);
    } while (std::ranges::any_of(api.try_list(kPod, pod_selector(job)).value_or(List()), is_held));
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::timed_out && !error.is_from_service()) throw;
    // The user's own --timeout may have been the cause.
    throw_if_interrupted();
  }
}

// A TrainJob's suspension reaches its Jobs through two controllers, which can take longer than replacing the pods.
void prevent_replacements(Api& api, const Value& train_job) {
  try {
    for (const auto& child : current_child_jobs(api, train_job)) {
      api.patch(kJob, child, Map{{"spec", Map{{"parallelism", 0}}}});
    }
  } catch (const ApiError& error) {
    api.context().reporter.debug(error.what());
  }
}

}  // namespace

void stop_and_keep_pods(Api& api, const Value& job) {
  // A suspended job's pods are on their way out, and a finished one's are where they will stay.
  if (is_suspended(job) || is_finished(job)) return;
  if (has_kept_logs(read_status(job, {}))) return;

  auto pods = api.try_list(kPod, pod_selector(job)).value_or(List());
  std::erase_if(pods, [&](const Value& pod) { return !belongs_to(pod, job) || !has_log_to_keep(pod); });
  auto& reporter = api.context().reporter;
  const Deadline time_to_let_go(api.context().clock, kTimeToLetGo);
  try {
    // All at once, since the controller replaces a pod that it has lost within about a second.
    constexpr std::size_t kMaxThreads = 64;
    run_in_parallel(pods.size(), kMaxThreads,
                    [&](std::size_t index) { api.patch(kPod, pods[index], release_and_stop(job, pods[index])); });
  } catch (const ApiError& error) {
    if (error.kind() != ErrorKind::rejected) throw;
    reporter.debug(error.what());
    reporter.warn(
        "the logs of the running replicas are deleted with their pods; keeping them requires permission to patch "
        "pods, or a job with --keep-logs");
    return;
  }
  wait_for_controller_to_let_go(api, job, pods, time_to_let_go);
  if (kind_of(job) == kTrainJob && !pods.empty()) prevent_replacements(api, job);
}

}  // namespace train::k8s
