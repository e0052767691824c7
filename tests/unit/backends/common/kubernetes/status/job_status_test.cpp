#include "backends/common/kubernetes/status/job_status.hpp"

#include "unit/backends/common/kubernetes/mock_cluster.hpp"
#include "unit/support/testing.hpp"

namespace train::k8s::mock {
namespace {

constexpr const char* kBeingDeleted = "metadata: {deletionTimestamp: '2026-01-01T00:05:00Z'}";
constexpr const char* kStopAnnotation = "metadata: {annotations: {train/stopped-at: '2026-01-01T00:07:00Z'}}";

JobStatus status_of(const Value& job, const List& pods = {}) { return read_status(job, pointers_to(pods)); }

// "JOB: CHIEF WORKER".
std::string states_of(const Value& job, const List& pods = {}) {
  const auto status = status_of(job, pods);
  auto text = name_of(status.state) + ":";
  for (const auto& replica : status.replicas) text += " " + name_of(replica.state);
  return text;
}

// "START END" as minutes and seconds, with a dash for none.
std::string times_of(const Value& job, const List& pods = {}) {
  const auto status = status_of(job, pods);
  const auto show = [](const std::optional<Time>& time) { return time ? format_time(*time, "%M:%S") : "-"; };
  return show(status.start_time) + " " + show(status.end_time);
}

TEST_CASE("a job's name, identity and the user's labels are read from its object") {
  const auto job =
      job_object(kJob, "metadata: {labels: {team: vision}, annotations: {train/name: My_Job, train/digest: d}}");
  const auto status = status_of(job);
  CHECK(Strings{status.name, status.native_id, status.instance, status.identity.digest} ==
        Strings{"My_Job", "j", "job-uid", "d"});
  CHECK(status.labels == StringMap{{"team", "vision"}});

  CHECK(is_our_job(job));
  CHECK(!is_our_job(patched(job, "metadata: {labels: {app.kubernetes.io/managed-by: helm}}")));
  CHECK(!is_our_job(patched(job, "metadata: {annotations: {train/name: null}}")));
}

TEST_CASE("each kind's own words for running, success and failure are understood without pods") {
  struct Row {
    Kind kind;
    std::string running;
    std::string success;
  };
  const std::vector<Row> rows{
      {kJob, "status: {ready: 1}", "Complete"},
      {kJobSet, "status: {replicatedJobsStatus: [{name: chief, ready: 0}, {name: worker, ready: 1}]}", "Completed"},
      {kTrainJob, "status: {jobsStatus: [{name: node, ready: 1}]}", "Complete"},
      {kTfJob, condition("Running"), "Succeeded"},
      {kPyTorchJob, condition("Running"), "Succeeded"},
      {kJaxJob, condition("Running"), "Succeeded"},
      {kXgboostJob, condition("Running"), "Succeeded"},
  };
  for (const auto& row : rows) {
    INFO(row.kind.name);
    const auto state_with = [&](const std::string& patch) {
      return name_of(status_of(job_object(row.kind, patch)).state);
    };
    CHECK(Strings{state_with(""), state_with("status: {conditions: [{type: Failed, status: 'False'}]}"),
                  state_with(row.running), state_with(condition(row.success)),
                  state_with(condition("Failed"))} == Strings{"QUEUED", "QUEUED", "RUNNING", "SUCCEEDED", "FAILED"});
  }
}

TEST_CASE("Failed wins when Training Operator adds it after Succeeded") {
  const auto job =
      job_object(kTfJob, "status: {conditions: [{type: Succeeded, status: 'True'}, {type: Failed, status: 'True'}]}");
  CHECK(status_of(job).state == State::failed);
}

TEST_CASE("a job that has not ended is as far along as its slowest pod") {
  const std::vector<std::pair<List, std::string>> rows{
      {{running_pod(0)}, "QUEUED: RUNNING QUEUED"},
      {{running_pod(0), unscheduled_pod(1)}, "QUEUED: RUNNING QUEUED"},
      {{exited_pod(0, 0), unscheduled_pod(1)}, "QUEUED: SUCCEEDED QUEUED"},
      {{running_pod(0), starting_pod(1)}, "PREPARING: RUNNING PREPARING"},
      {{running_pod(0), running_pod(1), unscheduled_pod(2)}, "RUNNING: RUNNING RUNNING"},
      {{running_pod(0), starting_pod(1, container_status("restartCount: 1"))}, "RUNNING: RUNNING RUNNING"},
      // Only the controller ends a job.
      {{exited_pod(0, 0), exited_pod(1, 7)}, "RUNNING: SUCCEEDED FAILED"},
      {{exited_pod(0, 0)}, "RUNNING: SUCCEEDED QUEUED"},
      {{running_pod(0), exited_pod(1, 143, kBeingDeleted)}, "RUNNING: RUNNING CANCELLED"},
      // A sidecar keeps the pod running.
      {{running_pod(0), exited_pod(1, 0, "status: {phase: Running}")}, "RUNNING: RUNNING SUCCEEDED"},
      // The newest pod of a rank counts, and within one second the live one.
      {{running_pod(0), exited_pod(1, 7), starting_pod(1)}, "PREPARING: RUNNING PREPARING"},
      {{running_pod(0), exited_pod(1, 0, "metadata: {creationTimestamp: '2026-01-01T00:00:09Z'}"), running_pod(1)},
       "RUNNING: RUNNING SUCCEEDED"},
  };
  for (const auto& [pods, expected] : rows) CHECK(states_of(job_object(kJob), pods) == expected);
}

TEST_CASE("a Job whose pods are being deleted at its end does not go back to queued") {
  for (const char* type : {"FailureTarget", "SuccessCriteriaMet"}) {
    CHECK(states_of(job_object(kJob, condition(type)), {running_pod(0)}) == "RUNNING: RUNNING QUEUED");
  }
  CHECK(states_of(job_object(kJob, condition("Complete")), {exited_pod(0, 0), running_pod(1)}) ==
        "SUCCEEDED: SUCCEEDED CANCELLED");
}

TEST_CASE("a container that is restarted in place is mentioned while the job runs") {
  const auto restarted = running_pod(1, container_status("restartCount: 1, lastState: {terminated: {exitCode: 3}}"));
  CHECK(status_of(job_object(kTfJob), {running_pod(0), restarted}).reason ==
        "worker-0 exited with code 3 and was restarted");
}

TEST_CASE("a failed job says which replica failed, and how") {
  const auto ended = [](const std::string& fields) {
    return container_status("state: {terminated: {" + fields + "}}");
  };
  const std::vector<std::pair<Value, std::string>> rows{
      {exited_pod(1, 7), "worker-0 exited with code 7"},
      {exited_pod(1, 137, ended("reason: OOMKilled")), "worker-0 ran out of memory (exit code 137)"},
      {exited_pod(1, 128, ended("reason: StartError, message: no sh")),
       "worker-0 could not start: no sh (exit code 128)"},
      {starting_pod(1, "status: {phase: Failed, reason: Evicted, message: 'The node was low on memory. '}"),
       "worker-0 was stopped by its node (Evicted): The node was low on memory."},
      {patched(exited_pod(1, 143, kBeingDeleted), condition("DisruptionTarget", "PreemptionByScheduler", "preempted")),
       "worker-0 was evicted: preempted"},
      {starting_pod(
           1, "status: {phase: Failed, initContainerStatuses: [{name: fetch, state: {terminated: {exitCode: 2}}}]}"),
       "worker-0 failed in its init container fetch, with code 2"},
  };
  for (const auto& kind : {kJob, kJobSet, kPyTorchJob, kTrainJob}) {
    const auto job = job_object(kind, condition("Failed", "BackoffLimitExceeded"));
    for (const auto& [pod, expected] : rows) CHECK(status_of(job, {running_pod(0), pod}).reason == expected);
  }

  const auto job = job_object(kJob, condition("Failed"));
  CHECK(status_of(job, {exited_pod(1, 137, ended("reason: OOMKilled"))}).advice ==
        "request more with --memory; /dev/shm counts toward the limit too");
  CHECK(status_of(job, {exited_pod(1, 137)}).advice.empty());
}

TEST_CASE("each kind has its own way to say that the time ran out, and a job's name is not one") {
  const std::string timed_out = "it ran longer than --max-run-time";
  const auto reason = [](const Kind& kind, const std::string& word, const std::string& message, const List& pods) {
    const auto job = job_object(kind, "spec: {runPolicy: {activeDeadlineSeconds: 60}}");
    return status_of(patched(job, condition("Failed", word, message)), pods).reason;
  };
  const List crashed{exited_pod(1, 7)};
  CHECK(reason(kJobSet, "FailJobSetFailurePolicyAction", "applying FailJobSet failure policy action", {}) == timed_out);
  CHECK(reason(kTrainJob, "DeadlineExceeded", "", {}) == timed_out);
  CHECK(reason(kTfJob, "TFJobFailed", "it was active longer than specified deadline", {}) == timed_out);
  CHECK(reason(kTfJob, "TFJobFailed", "", {exited_pod(1, 143, "status: {reason: DeadlineExceeded}")}) == timed_out);
  CHECK(reason(kTfJob, "TFJobFailed", "TFJob ns/deadline-test has failed", crashed) == "worker-0 exited with code 7");
  CHECK(reason(kJobSet, "ReachedMaxRestarts", "(first failed job: deadline-0)", crashed) ==
        "worker-0 exited with code 7");
}

TEST_CASE("an exit code that the launcher hid from the operator is read from the termination message") {
  const auto pod =
      exited_pod(1, 1, container_status(R"(state: {terminated: {message: "train: exited with code 139\n"}})"));
  CHECK(status_of(job_object(kJaxJob, condition("Failed")), {pod}).reason == "worker-0 exited with code 139 (SIGSEGV)");
}

TEST_CASE("a deadline explains a failure before any pod does, and the controller's words come last") {
  const auto reason = [](const std::string& word, const std::string& message, const List& pods) {
    return status_of(job_object(kJob, condition("Failed", word, message)), pods).reason;
  };
  CHECK(reason("DeadlineExceeded", "", {exited_pod(0, 143)}) == "it ran longer than --max-run-time");
  CHECK(reason("BackoffLimitExceeded", "", {}) == "a replica failed or was evicted, and its pod can no longer be read");
  CHECK(reason("FailedJobs", "jobset failed", {}) == "jobset failed");
  CHECK(reason("FailedJobs", "", {}) == "FailedJobs");
}

TEST_CASE("a stopped job is cancelling until its pods, and the Job controller, have confirmed it") {
  struct Row {
    Kind kind;
    std::string patch;
    List pods;
    std::string expected;
  };
  const auto deadline = condition("Failed", "DeadlineExceeded");
  const std::vector<Row> rows{
      {kJob, "", {}, "CANCELLING"},
      {kJob, deadline, {running_pod(0)}, "CANCELLING"},
      {kJob, deadline, {exited_pod(0, 143)}, "CANCELLED"},
      {kJob, "spec: {suspend: true}", {}, "CANCELLED"},
      {kJob,
       "{metadata: {labels: {kueue.x-k8s.io/queue-name: q}, annotations: {train/started-at: never}}, spec: "
       "{parallelism: 0}}",
       {},
       "CANCELLED"},
      {kJob, condition("Complete"), {}, "SUCCEEDED"},
      {kJobSet, "", {running_pod(0)}, "CANCELLING"},
      {kJobSet, "", {}, "CANCELLING"},
      {kJobSet, condition("Failed"), {}, "CANCELLED"},
      {kTfJob, "", {}, "CANCELLED"},
      {kTrainJob, "spec: {suspend: true}", {}, "CANCELLED"},
  };
  for (const auto& row : rows) {
    INFO(row.kind.name << " " << row.patch);
    const auto status = status_of(patched(job_object(row.kind, kStopAnnotation), row.patch), row.pods);
    CHECK(name_of(status.state) == row.expected);
    CHECK(status.end_time.has_value() == has_ended(status.state));
  }
}

TEST_CASE("a job that train stopped as failed keeps that reason, and has not started") {
  const auto job =
      patched(job_object(kTfJob, kStopAnnotation),
              "{metadata: {annotations: {train/failure: no image}}, status: {startTime: '2026-01-01T00:00:02Z'}}");
  CHECK(states_of(job) == "FAILED: CANCELLED CANCELLED");
  CHECK(status_of(job).reason == "no image");
  CHECK(times_of(job) == "- 07:00");
}

TEST_CASE("a job starts with its first container, and by its controller's word only if it has no pods") {
  const auto waiting = job_object(kJob, "status: {startTime: '2026-01-01T00:00:02Z'}");
  const auto complete = patched(waiting, condition("Complete"));
  const auto started_at = [](const std::string& time) {
    return exited_pod(1, 0, container_status("state: {terminated: {startedAt: '" + time + "'}}"));
  };
  CHECK(times_of(waiting) == "- -");
  CHECK(times_of(complete) == "00:02 10:00");
  CHECK(times_of(complete, {exited_pod(0, 0), started_at("2026-01-01T00:00:30Z")}) == "00:30 10:00");
  CHECK(times_of(complete, {exited_pod(0, 0), started_at("1970-01-01T00:00:00Z")}) == "01:00 10:00");
}

TEST_CASE("a cancelled job keeps its start time, or its lack of one, when its pods are gone") {
  const auto cancelled = patched(job_object(kTfJob, kStopAnnotation), "status: {startTime: '2026-01-01T00:00:02Z'}");
  const auto recording = [&](const std::string& start) {
    return patched(cancelled, "metadata: {annotations: {train/started-at: '" + start + "'}}");
  };
  CHECK(times_of(recording("2026-01-01T00:00:30Z")) == "00:30 07:00");
  CHECK(times_of(recording("2026-01-01T00:00:30Z"), {exited_pod(1, 0)}) == "00:30 07:00");
  CHECK(times_of(recording("never")) == "- 07:00");
  // An earlier release recorded nothing.
  CHECK(times_of(cancelled) == "00:02 07:00");
}

TEST_CASE("an overview does not take the pods that it has not read for missing ones") {
  const auto overview = [](const Value& job, const List& pods) { return read_overview(job, pointers_to(pods)); };
  CHECK(overview(job_object(kJob), {running_pod(0)}).state == State::running);
  CHECK(overview(job_object(kJob), {starting_pod(0)}).state == State::queued);
}

TEST_CASE("a replica has its pod's name and node, and an out-of-memory kill its limit") {
  auto pod = exited_pod(1, 137, container_status("state: {terminated: {exitCode: 137, reason: OOMKilled}}"));
  pod.slot("spec").set("nodeName", "node-7");
  pod.slot("spec").slot("containers").edit_items().at(0).set("resources", yaml("limits: {memory: 2Gi}"));

  const auto status = read_status(job_object(kJob, condition("Failed", "BackoffLimitExceeded")), {&pod});
  CHECK(status.reason == "worker-0 ran out of memory at its limit of 2Gi (exit code 137)");
  CHECK(status.replicas.at(0).native_id.empty());
  CHECK(status.replicas.at(1).native_id == "j-1");
  CHECK(status.replicas.at(1).node == "node-7");
}

}  // namespace
}  // namespace train::k8s::mock
