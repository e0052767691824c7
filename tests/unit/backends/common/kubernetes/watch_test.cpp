#include "backends/common/kubernetes/watch.hpp"

#include "core/os/time_limit.hpp"
#include "unit/backends/common/kubernetes/mock_cluster.hpp"
#include "unit/support/testing.hpp"

namespace train::k8s::mock {
namespace {

struct WatchedJob : Cluster {
  void start(const List& pods, LogSink* sink = nullptr) {
    serve(kind_of(job), {job});
    serve(kPod, pods);
    watch = watch_job(api, job, {}, sink);
  }
  // "STATE REASON", or "gone".
  std::string next() {
    const auto status = watch->next({});
    return status ? trim(name_of(status->state) + " " + status->reason) : "gone";
  }
  void change_job(const std::string& patch) {
    job = patched(job, patch);
    stream(std::string(kind_of(job).plural)).pending_bytes += watch_event("MODIFIED", job);
  }
  void change_pod(const Value& pod) { stream("pods").pending_bytes += watch_event("MODIFIED", pod); }

  Value job = job_object(kJob, "metadata: {annotations: {train/roles: 'chief:1'}}");
  std::unique_ptr<JobWatch> watch;
};

TEST_CASE_METHOD(WatchedJob, "a watch follows a Kubernetes job from queued to succeeded without polling") {
  start({});
  CHECK(next() == "QUEUED");
  change_pod(starting_pod(0));
  CHECK(next() == "PREPARING");
  change_pod(running_pod(0));
  CHECK(next() == "RUNNING");
  clock.advance(Seconds(60));
  CHECK(next() == "RUNNING");
  CHECK(transport.requests().size() == 2);

  change_job(condition("Complete"));
  CHECK(next() == "SUCCEEDED");
}

TEST_CASE_METHOD(WatchedJob, "a watch reads the pods again when the job ends, even if that fails at first") {
  start({running_pod(0)});
  next();
  serve(kPod, {exited_pod(0, 7)});
  change_job(condition("Failed", "BackoffLimitExceeded"));

  transport.fail(ConnectionError::Stage::permanent);
  CHECK_THROWS_AS(next(), ConnectionError);
  CHECK(next() == "FAILED chief-0 exited with code 7");
}

TEST_CASE_METHOD(WatchedJob, "a watch reports the end of a job only after the last of its logs") {
  LineRecorder sink;
  job = patched(job, condition("Complete"));
  start({exited_pod(0, 0)}, &sink);
  CHECK(next() == "RUNNING");

  stream("pods/j-0/log").pending_bytes = log_line("01", "done");
  end_stream(stream("pods/j-0/log"), 200);
  CHECK(next() == "SUCCEEDED");
  CHECK(sink.lines == Strings{"chief-0: done"});
}

TEST_CASE_METHOD(WatchedJob, "a watch ends when its job is deleted, even if another takes the name") {
  start({});
  next();
  SECTION("deleted") { stream("jobs").pending_bytes = watch_event("DELETED", job); }
  SECTION("replaced") { change_job("metadata: {uid: later}"); }
  CHECK(next() == "gone");
}

TEST_CASE_METHOD(WatchedJob, "a watch ignores the pods of an earlier job of the same name") {
  start({running_pod(0, "metadata: {ownerReferences: [{kind: Job, uid: earlier}]}")});
  CHECK(next() == "QUEUED");
}

TEST_CASE_METHOD(WatchedJob, "a watch diagnoses a wait as time passes, and keeps a cause for three seconds") {
  serve(kEvent, {yaml("reason: Pulling")});
  start({starting_pod(0)});
  CHECK(next() == "PREPARING");
  clock.advance(Seconds(4));
  CHECK(next() == "PREPARING chief-0: it is pulling its image");

  serve(kEvent, {yaml("reason: Pulled")});
  clock.advance(Seconds(2));
  change_pod(starting_pod(0));
  CHECK(next() == "PREPARING chief-0: it is pulling its image");
  clock.advance(Seconds(1));
  CHECK(next() == "PREPARING");
  CHECK(count_lists(kEvent) == 2);
}

TEST_CASE_METHOD(WatchedJob, "a watch gives the reason for a stop") {
  start({running_pod(0)});
  next();
  change_job("metadata: {annotations: {train/stopped-at: '2026-01-01T00:07:00Z', train/failure: no image}}");
  CHECK(next() == "CANCELLING no image");

  serve(kPod, {});
  change_pod(exited_pod(0, 143));
  change_job(condition("Failed", "DeadlineExceeded"));
  CHECK(next() == "FAILED no image");
}

TEST_CASE_METHOD(WatchedJob, "permission to get a job is enough to watch it") {
  start({});
  forbid(kJob);
  forbid(kPod);
  serve_object(kJob, patched(job, "status: {ready: 1}"));
  CHECK(next() == "RUNNING");

  serve_object(kJob, patched(job, condition("Complete")));
  clock.advance(Seconds(2));
  CHECK(next() == "SUCCEEDED");
}

TEST_CASE_METHOD(WatchedJob, "a watch makes the Training Operator look at a job that is past its deadline") {
  job = job_object(kTfJob,
                   "{spec: {runPolicy: {activeDeadlineSeconds: 60}}, status: {startTime: '2026-01-01T00:00:00Z'}}");
  start({running_pod(0), running_pod(1)});
  clock.advance(Seconds(59));
  next();
  CHECK(writes().empty());

  clock.advance(Seconds(1));
  next();
  next();
  REQUIRE(writes().size() == 1);
  CHECK(contains(writes()[0], "train/nudged-at"));
}

TEST_CASE_METHOD(WatchedJob, "a watch ends an operator's job whose pods are refused past its deadline") {
  job = job_object(kTfJob, "spec: {runPolicy: {activeDeadlineSeconds: 60}}");
  start({});
  next();
  CHECK(writes().empty());

  clock.advance(Seconds(60));
  next();
  next();
  REQUIRE(writes().size() == 1);
  CHECK(contains(writes()[0], R"("train/failure":"it ran longer than --max-run-time")"));
}

TEST_CASE_METHOD(WatchedJob, "a watch stops a job whose operator would retry an out-of-memory kill for ever") {
  job = job_object(kJaxJob, "spec: {jaxReplicaSpecs: {Worker: {restartPolicy: ExitCode}}}");
  start({running_pod(0), exited_pod(1, 143)});
  next();
  CHECK(writes().empty());

  change_pod(exited_pod(1, 137, container_status("state: {terminated: {reason: OOMKilled}}")));
  next();
  CHECK(contains(join(writes(), "\n"), R"x("train/failure":"worker-0 ran out of memory (exit code 137)")x"));
}

TEST_CASE_METHOD(WatchedJob, "a watch remembers the crash and the start of a TrainJob whose end deletes its pods") {
  job = job_object(kTrainJob, "metadata: {annotations: {train/roles: 'chief:1'}}");
  const auto pod = running_pod(0, container_status("restartCount: 6, lastState: {terminated: {exitCode: 7}}"));
  start({pod});
  next();
  stream("pods").pending_bytes += watch_event("DELETED", pod);
  CHECK(next().starts_with("RUNNING"));

  serve(kPod, {});
  change_job(condition("Failed", "FailedJobs", "jobset failed (first failed job: j-node-0)"));
  CHECK(next() == "FAILED chief-0 exited with code 7");
  CHECK(watch->next({}).value_or(JobStatus()).start_time == parse_time("2026-01-01T00:01:00Z"));
}

TEST_CASE_METHOD(WatchedJob, "a watch names a replica that is evicted and gone between two looks") {
  job = job_object(kTrainJob, "metadata: {annotations: {train/roles: 'chief:1,worker:1'}}");
  start({running_pod(0), running_pod(1)});
  next();

  const auto evicted = running_pod(1, condition("DisruptionTarget", "", "drained"));
  change_pod(evicted);
  stream("pods").pending_bytes += watch_event("DELETED", evicted) + watch_event("DELETED", running_pod(0));
  serve(kPod, {});
  change_job(condition("Failed", "FailedJobs", "jobset failed (first failed job: j-node-0)"));
  CHECK(next() == "FAILED worker-0 was evicted: drained");
}

TEST_CASE_METHOD(WatchedJob, "a watch that runs out of time gives the job's end without its logs") {
  LineRecorder sink;
  const TimeLimit limit(clock, Seconds(5));
  start({running_pod(0)}, &sink);
  next();
  SECTION("it has ended") {
    change_job(condition("Complete"));
    CHECK(next() == "RUNNING");
    clock.advance(Seconds(5));
    CHECK(next() == "SUCCEEDED");
  }
  SECTION("it has not") {
    clock.advance(Seconds(5));
    CHECK(refusal([&] { next(); }) == "--timeout expired");
  }
}

TEST_CASE_METHOD(WatchedJob, "a job's end stands if its pods can no longer be read") {
  start({running_pod(0)});
  next();
  change_job(condition("Complete"));
  transport.reply(refusal_reply(401));
  CHECK(next() == "SUCCEEDED");
}

TEST_CASE_METHOD(WatchedJob, "a job that ends and is deleted between two looks keeps its result") {
  start({running_pod(0)});
  next();
  serve(kPod, {});
  change_job(condition("Complete"));
  stream("jobs").pending_bytes += watch_event("DELETED", job);
  CHECK(next() == "SUCCEEDED");
}

}  // namespace
}  // namespace train::k8s::mock
