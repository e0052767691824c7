#include "backends/common/kubernetes/status/diagnosis.hpp"

#include <algorithm>
#include <utility>

#include "backends/common/kubernetes/labels.hpp"
#include "backends/common/kubernetes/status/events.hpp"
#include "backends/common/kubernetes/status/kueue.hpp"

namespace train::k8s {
namespace {

// How long each step may take before we look for a cause. A healthy start thus costs no requests for events.
constexpr Seconds kTimeToCreatePods{1};
constexpr Seconds kTimeToStartContainers{3};
constexpr Seconds kTimeForOperatorToAct{5};
// An operator on a busy cluster may be slow, so only a longer silence suggests that there is none.
constexpr Seconds kTimeForBusyOperatorToAct{30};

}  // namespace

void Diagnosis::explain(const Value& job, const Pods& pods, JobStatus& status) {
  if (!is_waiting(status.state)) return;

  auto found = explain_pending_pods(job, pods, status);
  const bool lacks_pods = pods.size() < status.replicas.size();
  if (!found && lacks_pods) found = explain_missing_pods(job, pods);

  const auto cause = found.value_or(WaitCause());
  status.reason = cause.reason;
  status.advice = cause.advice;
  status.stuck = cause.stuck;
}

// The cause of the first pod that is stuck, or else of the first that has any cause.
std::optional<WaitCause> Diagnosis::explain_pending_pods(const Value& job, const Pods& pods, const JobStatus& status) {
  std::optional<WaitCause> first_cause;
  bool tried_events = false;
  for (const auto* pod : pods) {
    if (!is_pod_pending(*pod)) continue;
    const auto replica = replica_name_of(*pod, status);
    if (!replica) continue;

    std::optional<WaitCause> cause;
    if (is_pod_scheduled(*pod)) {
      cause = cause_in_container_states(*pod);
      // One pod's events stand for all: a request for each pod would be too many.
      if (!cause && !tried_events) {
        cause = explain_from_pod_events(job, *pod);
        tried_events = true;
      }
    } else {
      cause = cause_of_no_node(*pod, [this]() -> const List& { return node_capacities(); });
    }
    if (!cause) continue;

    cause->reason = *replica + ": " + cause->reason;
    if (cause->stuck) return cause;
    if (!first_cause) first_cause = cause;
  }
  return first_cause;
}

std::optional<WaitCause> Diagnosis::explain_from_pod_events(const Value& job, const Value& pod) {
  if (!is_older_than(pod, kTimeToStartContainers)) return std::nullopt;
  const auto events = newest_events_first("involvedObject.uid=" + uid_of(pod));
  return cause_in_pod_events(job, events, api_.context().clock.now());
}

std::optional<WaitCause> Diagnosis::explain_missing_pods(const Value& job, const Pods& pods) {
  if (is_suspended(job)) {
    const bool is_in_queue = !label(job, kQueueLabel).empty();
    return cause_of_suspension(job, is_in_queue ? kueue_workloads(api_, job).items : List());
  }
  if (!is_older_than(job, kTimeToCreatePods)) return std::nullopt;

  const auto events = events_of_job(job);
  for (const auto& event : events) {
    if (has_created_pod_since(event, pods)) continue;
    auto cause = cause_in_job_event(event);
    if (cause) return cause;
  }

  // Every cluster runs the Job controller. Another kind's CRD can be installed while its operator is not running.
  // An operator may create pods or record events well before it writes a status.
  const bool operator_has_acted = kind_of(job) == kJob || !job["status"].empty() || !pods.empty() || !events.empty();
  if (operator_has_acted || !is_older_than(job, kTimeForOperatorToAct)) return std::nullopt;
  return is_older_than(job, kTimeForBusyOperatorToAct) ? cause_of_no_operator(job) : cause_of_slow_operator(job);
}

bool Diagnosis::is_older_than(const Value& object, Seconds age) const {
  const auto created = parse_time(creation_timestamp(object)).value_or(Time());
  return api_.context().clock.now() - created > age;
}

List Diagnosis::events_of_job(const Value& job) {
  // We do not have the uids of child Jobs.
  auto events = newest_events_first(has_child_jobs(job) ? "type=Warning" : "involvedObject.uid=" + uid_of(job));
  std::erase_if(events, [&](const Value& event) { return !is_about_job(event, job); });
  return events;
}

List Diagnosis::newest_events_first(const std::string& field_selector) {
  return newest_first(api_.try_list(kEvent, {{"fieldSelector", field_selector}}).value_or(List()));
}

const List& Diagnosis::node_capacities() {
  if (!node_capacities_) {
    // Set first, so that a list that fails is not tried again at every diagnosis.
    node_capacities_ = List();
    const auto nodes = api_.try_list(kNode, {}).value_or(List());
    for (const auto& node : nodes) node_capacities_->push_back(node["status"]["allocatable"]);
  }
  return *node_capacities_;
}

}  // namespace train::k8s
