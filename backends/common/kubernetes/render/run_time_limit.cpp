#include "backends/common/kubernetes/render/run_time_limit.hpp"

#include <algorithm>

#include "backends/common/kubernetes/render/container.hpp"
#include "backends/common/kubernetes/render/pod_template.hpp"

namespace train::k8s {
namespace {

constexpr Seconds kUsualGracePeriod{30};
constexpr Seconds kLeastTimeForNodes{20};
constexpr Seconds kLongestPodDeadline{2147483647};

Value on_exit_code(const char* action, const char* comparison, int code) {
  return Map{{"action", action}, {"onExitCodes", Map{{"operator", comparison}, {"values", List(1, Value(code))}}}};
}

// Without this, the first pod to reach its deadline would fail the Job, which would then delete the others.
void let_each_pod_end(Value& job, Seconds limit) {
  const Value variable = Map{{"name", "TRAIN_DEADLINE_SECONDS"}, {"value", std::to_string(limit.count())}};
  edit_program_container(job.slot("template")).slot("env").push(variable);

  auto& rules = job.slot("podFailurePolicy").slot("rules");
  rules.push(on_exit_code("FailIndex", "In", kDeadlineExitCode));
  rules.push(on_exit_code("FailJob", "NotIn", kDeadlineExitCode));
  // Each pod's deadline counts as a failure. No pod is replaced, not even one whose exit code the controller missed.
  job.set("backoffLimit", job["completions"].integer());
  job.set("backoffLimitPerIndex", 0);
}

}  // namespace

void limit_run_time(Value& job, const JobSpec& spec, bool stands_alone) {
  if (!spec.max_run_time) return;
  const auto limit = *spec.max_run_time;

  // A pod that replaces another would have the whole time again.
  const bool may_replace_pods = spec.max_restarts > 0 || spec.spot;
  if (may_replace_pods || limit > kLongestPodDeadline || job["template"]["spec"].has("activeDeadlineSeconds")) {
    job.set("activeDeadlineSeconds", limit.count());
    return;
  }

  const auto time_for_nodes = std::max(kLeastTimeForNodes, limit / 10);
  job.set("activeDeadlineSeconds", (limit + time_for_nodes + spec.grace_period.value_or(kUsualGracePeriod)).count());
  job.slot("template").slot("spec").set("activeDeadlineSeconds", limit.count());

  // Only the launcher can tell the Job why a pod has ended.
  const bool has_several_pods = job["completions"].integer(1) > 1;
  if (stands_alone && has_several_pods && is_supervised(job["template"])) let_each_pod_end(job, limit);
}

Value without_index_limits(Value job) {
  auto& spec = job.slot("spec");
  spec.erase("backoffLimitPerIndex");
  spec.set("backoffLimit", 0);
  std::erase_if(spec.slot("podFailurePolicy").slot("rules").edit_items(),
                [](const Value& rule) { return rule.has("onExitCodes"); });
  return job;
}

}  // namespace train::k8s
