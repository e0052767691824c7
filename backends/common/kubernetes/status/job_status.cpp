#include "backends/common/kubernetes/status/job_status.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/common/kubernetes/client/kinds.hpp"
#include "backends/common/kubernetes/labels.hpp"

namespace train::k8s {
namespace {

std::optional<Time> time_of(const Value& text) { return parse_time(text.text()); }
const std::string& created(const Value& object) { return object["metadata"]["creationTimestamp"].text(); }
bool is_leaving(const Value& pod) { return pod["metadata"].has("deletionTimestamp"); }

bool is_alive(const Value& pod) {
  const auto& phase = pod["status"]["phase"].text();
  return phase != "Succeeded" && phase != "Failed";
}

std::string failure_of(const Value& pod, const Value& ended) {
  if (ended["reason"].text() == "OOMKilled") return "ran out of memory";
  if (ended["reason"].text() == "StartError" || ended["reason"].text() == "ContainerCannotRun")
    return "could not start: " + ended["message"].text();
  const auto& status = pod["status"];
  if (status.has("reason"))
    return fmt::format("was stopped by its node ({}): {}", status["reason"].text(), trim(status["message"].text()));
  if (const auto& disruption = true_condition(pod, "DisruptionTarget"); !disruption.is_null())
    return "was evicted: " + disruption["message"].text();
  for (const auto& init : status["initContainerStatuses"].items()) {
    if (const auto code = init["state"]["terminated"]["exitCode"].integer(); code != 0 && ended.is_null()) {
      return fmt::format("failed in its init container {}, with code {}", init["name"].text(), code);
    }
  }
  return {};
}

void read_replica(const Value& pod, ReplicaStatus& replica) {
  const auto& state = main_status(pod)["state"];
  const auto& ended = state["terminated"];
  const bool evicted = !true_condition(pod, "DisruptionTarget").is_null();
  if (ended.is_null() && is_alive(pod)) {
    replica.state = state.has("running") || main_status(pod)["restartCount"].integer() > 0 ? State::running
                    : pod["spec"].has("nodeName")                                          ? State::preparing
                                                                                           : State::queued;
  } else if (is_leaving(pod) && !evicted) {
    replica.state = State::cancelled;
  } else {
    if (!ended.is_null() && !is_leaving(pod)) replica.exit_code = static_cast<int>(ended["exitCode"].integer());
    const bool fine = replica.exit_code ? replica.exit_code == 0 : pod["status"]["phase"].text() == "Succeeded";
    replica.state = fine ? State::succeeded : State::failed;
    replica.end_time = time_of(ended["finishedAt"]);
    if (!fine) replica.failure = failure_of(pod, ended);
  }
}

// Returns how many ranks have a pod. After a restart a rank has several, and the newest speaks for it.
std::size_t read_replicas(const Pods& pods, JobStatus& status) {
  std::vector<const Value*> newest(status.replicas.size());
  for (const auto* pod : pods) {
    const auto rank = static_cast<std::size_t>(rank_of(*pod));
    if (rank >= newest.size()) continue;
    if (!newest[rank] ||
        std::pair(created(*pod), is_alive(*pod)) > std::pair(created(*newest[rank]), is_alive(*newest[rank])))
      newest[rank] = pod;
    for (const auto& [name, state] : main_status(*pod)["state"].members()) {
      const auto start = time_of(state["startedAt"]);
      if (start && *start > Time() && (!status.start_time || start < status.start_time)) status.start_time = start;
    }
  }
  std::size_t present = 0;
  for (std::size_t rank = 0; rank < newest.size(); ++rank) {
    if (!newest[rank]) continue;
    read_replica(*newest[rank], status.replicas[rank]);
    ++present;
  }
  return present;
}

// Success has three spellings.
const Value& success_condition(const Value& job) {
  if (kind_of(job) == kJob || kind_of(job) == kTrainJob) return true_condition(job, "Complete");
  return true_condition(job, kind_of(job) == kJobSet ? "Completed" : "Succeeded");
}

bool reports_running(const Value& job) {
  const auto& status = job["status"];
  const auto any_ready = [](const Value& jobs) {
    return std::ranges::any_of(jobs.items(), [](const Value& entry) { return entry["ready"].integer() > 0; });
  };
  return status["ready"].integer() > 0 || !true_condition(job, "Running").is_null() ||
         any_ready(status["replicatedJobsStatus"]) || any_ready(status["jobsStatus"]);
}

void explain_failure(const Value& condition, JobStatus& status) {
  const auto& message = condition["message"].text();
  const auto* culprit = first_failure(status);
  if (contains(lower(condition["reason"].text() + message), "deadline")) {
    status.reason = "it ran longer than --max-run-time";
  } else if (culprit) {
    status.reason = describe_failure(status);
    if (contains(culprit->failure, "out of memory")) status.advice = "give it more with --memory; /dev/shm counts too";
  } else if (condition["reason"].text() == "BackoffLimitExceeded") {
    status.reason = "a replica failed or was evicted, and its pod can no longer be read";
  } else {
    status.reason = message.empty() ? condition["reason"].text() : message;
  }
}

// A container that its node restarts in place never shows as a failed pod.
std::string describe_restarts(const JobStatus& status, const Pods& pods) {
  for (const auto* pod : pods) {
    const auto rank = static_cast<std::size_t>(rank_of(*pod));
    const auto code = main_status(*pod)["lastState"]["terminated"]["exitCode"].integer();
    if (code != 0 && rank < status.replicas.size())
      return fmt::format("{} exited with code {} and is restarted", status.replicas[rank].replica.name(), code);
  }
  return {};
}

State waiting_state(const Value& job, const JobStatus& status, const Pods& pods, std::size_t present) {
  if (pods.empty()) return reports_running(job) ? State::running : State::queued;
  const auto count = [&](State state) {
    return static_cast<std::size_t>(std::ranges::count(status.replicas, state, &ReplicaStatus::state));
  };
  const bool winding_down =
      !true_condition(job, "FailureTarget").is_null() || !true_condition(job, "SuccessCriteriaMet").is_null();
  if (winding_down && status.start_time) return State::running;
  const auto missing = status.replicas.size() - present;
  if (count(State::queued) > missing || (missing > 0 && count(State::succeeded) + count(State::failed) == 0))
    return State::queued;
  return count(State::preparing) > 0 ? State::preparing : State::running;
}

}  // namespace

Pods pointers_to(const List& pods) {
  Pods pointers;
  for (const auto& pod : pods) pointers.push_back(&pod);
  return pointers;
}

bool is_our_job(const Value& object) {
  return label(object, kManagedBy) == "train" && !annotation(object, kName).empty();
}

StringMap pod_selector(const Value& job) {
  // Trainer 2.0 cannot put our labels on pods.
  if (kind_of(job) == kTrainJob) {
    return {{"labelSelector",
             fmt::format("{}={},jobset.sigs.k8s.io/replicatedjob-name=node", kJobSetName, name_of_object(job))}};
  }
  return {
      {"labelSelector", fmt::format("{}={},{}={}", kJobLabel, name_of_object(job), kKindLabel, job["kind"].text())}};
}

bool belongs_to(const Value& pod, const Value& job) {
  const auto& owner = pod["metadata"]["ownerReferences"].find("kind", job["kind"].text());
  return owner.is_null() ? created(pod) >= created(job) : owner["uid"].text() == uid_of(job);
}

int rank_of(const Value& pod) {
  const auto number = [&](const char* key) {
    const auto& text = annotation(pod, key).empty() ? label(pod, key) : annotation(pod, key);
    return static_cast<int>(std::clamp<std::int64_t>(to_integer(text).value_or(0), 0, kMaxReplicas));
  };
  return number(kFirstRank) + number(kJobSetIndex) * number(kPodsPerJob) + number(kCompletionIndex) +
         number(kReplicaIndex);
}

const std::string& main_container(const Value& pod) {
  const auto& marked = annotation(pod, kMainContainer);
  return marked.empty() ? pod["spec"]["containers"].first()["name"].text() : marked;
}

const Value& main_status(const Value& pod) {
  return pod["status"]["containerStatuses"].find("name", main_container(pod));
}

bool is_suspended(const Value& job) {
  return job["spec"]["suspend"].is_true() || job["spec"]["runPolicy"]["suspend"].is_true();
}

JobStatus read_status(const Value& job, const Pods& pods) {
  JobStatus status{.name = annotation(job, kName),
                   .native_id = name_of_object(job),
                   .instance = uid_of(job),
                   .identity = {annotation(job, kDigest), annotation(job, kParts)},
                   .labels = job["metadata"]["labels"].text_map(),
                   .create_time = parse_time(created(job))};
  std::erase_if(status.labels, [](const auto& entry) { return contains(entry.first, "/"); });
  for (const auto& replica : replicas_of_layout(annotation(job, kRoles))) status.replicas.push_back({replica});
  const auto present = read_replicas(pods, status);

  // Training Operator can add Failed after Succeeded, and then it is the truth.
  const auto& failed = true_condition(job, "Failed");
  const auto& ending = failed.is_null() ? success_condition(job) : failed;
  const auto stopped_at = parse_time(annotation(job, kStoppedAt));
  status.end_time = time_of(ending["lastTransitionTime"]);
  if (!ending.is_null() && failed.is_null()) {
    status.state = State::succeeded;
  } else if (stopped_at) {
    // The Job controller always answers. Where an operator may not, the pods tell.
    const bool awaits_controller = kind_of(job) == kJob && !is_suspended(job) && failed.is_null();
    status.reason = annotation(job, kFailure);
    status.state = status.reason.empty() ? State::cancelled : State::failed;
    if (!status.end_time) status.end_time = stopped_at;
    if (awaits_controller || std::ranges::any_of(pods, [](const Value* pod) { return is_alive(*pod); })) {
      status.state = State::cancelling;
      status.end_time.reset();
    }
  } else if (!failed.is_null()) {
    status.state = State::failed;
    explain_failure(failed, status);
  } else {
    status.state = waiting_state(job, status, pods, present);
    if (status.state == State::running) status.reason = describe_restarts(status, pods);
  }
  if (has_ended(status.state)) stop_unfinished_replicas(status);
  if (!status.start_time && pods.empty() && status.state >= State::running && annotation(job, kFailure).empty()) {
    status.start_time = time_of(job["status"]["startTime"]);
  }
  return status;
}

JobStatus read_overview(const Value& job, const Pods& live_pods) {
  auto status = read_status(job, live_pods);
  const bool none_waits =
      std::ranges::none_of(live_pods, [](const Value* pod) { return (*pod)["status"]["phase"].text() == "Pending"; });
  if (status.state == State::queued && !live_pods.empty() && none_waits) status.state = State::running;
  if (status.state == State::failed && true_condition(job, "Failed")["reason"].text() == "BackoffLimitExceeded")
    status.reason = "a replica failed";
  status.replicas.clear();
  return status;
}

}  // namespace train::k8s
