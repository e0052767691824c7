#include "backends/kubeflow/restart_policy.hpp"

#include <fmt/format.h>

namespace train::kubeflow {
namespace {

// Kueue can resume a preempted job while its old pods are still stopping, and those count as evicted.
bool should_survive_eviction(const JobSpec& spec) { return spec.spot || spec.max_restarts > 0 || !spec.queue.empty(); }

}  // namespace

RestartPolicy choose_restart_policy(const JobSpec& spec, const k8s::Kind& kind, bool supervised) {
  if (spec.max_restarts > 0 && !supervised) return RestartPolicy::in_place;
  if (spec.spot) return RestartPolicy::signalled_pods;
  // A TFJob fails for a pod that is being deleted, whatever its policy.
  if (should_survive_eviction(spec) && kind != k8s::kTfJob) return RestartPolicy::deleted_pods;
  return RestartPolicy::never;
}

const char* operator_name_of(RestartPolicy policy) {
  if (policy == RestartPolicy::never) return "Never";
  return policy == RestartPolicy::in_place ? "OnFailure" : "ExitCode";
}

std::optional<int> backoff_limit_for(RestartPolicy policy, const JobSpec& spec) {
  // With 0, a newly failed pod fails the job. One that was first seen being deleted has been counted, and is not new.
  if (policy == RestartPolicy::deleted_pods) return 0;
  // The operator fails the job once the restarts reach the limit, and so stops the last run as it begins.
  if (policy == RestartPolicy::in_place) return spec.max_restarts + 1;
  // Up to 1.9.3, a job that reaches a limit loses all its pods, so set none where none is needed.
  return std::nullopt;
}

void warn_of_restart_limits(RestartPolicy policy, const JobSpec& spec, const k8s::Kind& kind, Notices& notices) {
  const bool fails_on_eviction = kind == k8s::kTfJob || (kind == k8s::kXgboostJob && policy == RestartPolicy::in_place);
  if (fails_on_eviction && should_survive_eviction(spec)) {
    notices.warn(fmt::format("{} {} fails when a running pod is evicted{}; --backend kubernetes can survive that",
                             kind == k8s::kTfJob ? "a" : "this", kind.name,
                             spec.queue.empty() ? "" : ", or if Kueue resumes it before its old pods are gone"));
  }

  const bool launcher_restarts = spec.max_restarts > 0 && policy != RestartPolicy::in_place;
  if (launcher_restarts && !spec.spot) {
    notices.warn("--max-restarts does not cover an out-of-memory kill here; with --backend kubernetes it does");
  }

  switch (policy) {
    case RestartPolicy::never: break;
    case RestartPolicy::deleted_pods:
      notices.warn(
          "with --queue or --max-restarts, Training Operator 1.9.3 and earlier delete a failed replica's exit code and "
          "log; --stream-logs shows them");
      break;
    case RestartPolicy::signalled_pods:
      notices.warn(
          "with --spot, a replica that runs out of memory is restarted without limit, unless train is waiting for the "
          "job; --max-run-time bounds that");
      if (spec.ttl && kind != k8s::kTfJob) {
        notices.warn(fmt::format("with --spot, --ttl does not remove a {} whose program has failed", kind.name));
      }
      break;
    case RestartPolicy::in_place:
      notices.warn(
          "once the restarts are used up, the operator deletes the failed replica's exit code and log; `train wait` "
          "shows them if it runs at the time");
      break;
  }
}

}  // namespace train::kubeflow
