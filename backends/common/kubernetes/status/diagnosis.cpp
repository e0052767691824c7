#include "backends/common/kubernetes/status/diagnosis.hpp"

#include <algorithm>
#include <utility>

#include "backends/common/kubernetes/labels.hpp"
#include "backends/common/kubernetes/status/kueue.hpp"

namespace train::k8s {
namespace {

// How long each step may take before we look for a cause. A healthy start thus costs no requests for events.
constexpr Seconds kTimeToCreatePods{1};
constexpr Seconds kTimeToStartContainers{3};
constexpr Seconds kTimeForOperatorToAct{5};

// An event has one or the other, depending on which events API its source uses.
const std::string& last_seen(const Value& event) {
  return event[event.has("lastTimestamp") ? "lastTimestamp" : "eventTime"].text();
}

// The objects that a controller creates for a job have names that start with the job's.
bool is_about_job(const Value& event, const Value& job) {
  const auto& subject = event["involvedObject"]["name"].text();
  const auto& name = name_of_object(job);
  const bool name_matches = subject == name || subject.starts_with(name + "-");
  // Events outlive their objects, so an older one is about an earlier job of this name.
  return name_matches && last_seen(event) >= creation_timestamp(job);
}

}  // namespace

void Diagnosis::explain(const Value& job, const Pods& pods, JobStatus& status) {
  if (!is_waiting(status.state)) return;

  auto found = explain_pending_pods(job, pods, status);
  const bool lacks_pods = pods.size() < status.replicas.size();
  if (!found && lacks_pods) found = explain_missing_pods(job);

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
  return cause_in_pod_events(job, newest_events_first("involvedObject.uid=" + uid_of(pod)));
}

std::optional<WaitCause> Diagnosis::explain_missing_pods(const Value& job) {
  if (is_suspended(job)) {
    const bool is_in_queue = !label(job, kQueueLabel).empty();
    return cause_of_suspension(job, is_in_queue ? kueue_workloads(api_, job).items : List());
  }
  if (!is_older_than(job, kTimeToCreatePods)) return std::nullopt;

  for (const auto& event : events_of_job(job)) {
    auto cause = cause_in_job_event(event);
    if (cause) return cause;
  }

  // Every cluster runs the Job controller. Another kind's CRD can be installed while its operator is not running.
  const bool awaits_operator = kind_of(job) != kJob && job["status"].empty();
  if (awaits_operator && is_older_than(job, kTimeForOperatorToAct)) return cause_of_no_operator(job);
  return std::nullopt;
}

bool Diagnosis::is_older_than(const Value& object, Seconds age) const {
  const auto created = parse_time(creation_timestamp(object)).value_or(Time());
  return api_.context().clock.now() - created > age;
}

List Diagnosis::events_of_job(const Value& job) {
  // These kinds create pods through Jobs, which get the events, and whose uids we do not have.
  const bool has_child_jobs = kind_of(job) == kJobSet || kind_of(job) == kTrainJob;
  auto events = newest_events_first(has_child_jobs ? "type=Warning" : "involvedObject.uid=" + uid_of(job));
  std::erase_if(events, [&](const Value& event) { return !is_about_job(event, job); });
  return events;
}

List Diagnosis::newest_events_first(const std::string& field_selector) {
  auto events = api_.try_list(kEvent, {{"fieldSelector", field_selector}}).value_or(List());
  // Times are in whole seconds. Within one, the server lists an object's events oldest first.
  std::ranges::reverse(events);
  std::ranges::stable_sort(events, std::greater(), last_seen);
  return events;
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
