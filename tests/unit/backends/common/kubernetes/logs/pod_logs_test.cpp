#include "backends/common/kubernetes/logs/pod_logs.hpp"

#include "backends/common/kubernetes/status/job_status.hpp"
#include "unit/backends/common/kubernetes/mock_cluster.hpp"
#include "unit/support/testing.hpp"

namespace train::k8s::mock {
namespace {

struct LoggedPods : Cluster {
  void serve_log(const std::string& pod, const Strings& lines) {
    replies["GET " + api.path(kPod, pod) + "/log"] = [lines](const SentRequest& request) {
      return Response{.status = 200, .body = log_reply(lines, query_of(request))};
    };
  }
  Strings read(const List& pods, const LogQuery& query = {}) {
    LineRecorder sink;
    read_pod_logs(api, read_status(job, pointers_to(pods)), pointers_to(pods), query, sink);
    return sink.lines;
  }

  Value job = job_object(kJob);
};

TEST_CASE_METHOD(LoggedPods, "the logs of pods are merged by time, for the replicas that are asked for") {
  serve_log("j-0", {log_line("01", "a"), "2026-01-01T00:00:03Z no newline"});
  serve_log("j-1", {log_line("02", "b")});
  const List pods{running_pod(1), exited_pod(0, 0)};

  CHECK(read(pods) == Strings{"chief-0: a", "worker-0: b", "chief-0: no newline"});
  CHECK(read(pods, {.replicas = {"worker"}}) == Strings{"worker-0: b"});
}

TEST_CASE_METHOD(LoggedPods, "a pod that has not started is not asked for its log") {
  CHECK(read({starting_pod(0), unscheduled_pod(1)}).empty());
  CHECK(transport.requests().empty());
}

TEST_CASE_METHOD(LoggedPods, "a restarted replica has the logs of all its pods, and the tail of its newest") {
  serve_log("j-0", {log_line("01", "first try")});
  serve_log("again", {log_line("08", "second try"), log_line("09", "done")});
  const List pods{running_pod(0, "metadata: {name: again, creationTimestamp: '2026-01-01T00:00:07Z'}"),
                  exited_pod(0, 1)};

  CHECK(read(pods) == Strings{"chief-0: first try", "chief-0: second try", "chief-0: done"});
  CHECK(read(pods, {.tail = 1}) == Strings{"chief-0: done"});
}

TEST_CASE_METHOD(LoggedPods, "a container that was restarted in place shows the run that crashed too") {
  replies["GET " + api.path(kPod, "j-0") + "/log"] = [](const SentRequest& request) {
    const bool previous = query_of(request).contains("previous");
    return Response{.status = 200, .body = previous ? log_line("01", "boom") : log_line("08", "again")};
  };
  const List pods{running_pod(0, container_status("restartCount: 1"))};

  CHECK(read(pods) == Strings{"chief-0: boom", "chief-0: again"});
  CHECK(read(pods, {.tail = 1}) == Strings{"chief-0: again"});
}

TEST_CASE_METHOD(LoggedPods, "the log of an init container stands in when it kept the program from starting") {
  serve_log("j-0", {log_line("01", "no data")});
  const auto pod =
      starting_pod(0, "status: {initContainerStatuses: [{name: fetch, state: {terminated: {exitCode: 2}}}]}");

  CHECK(read({pod}) == Strings{"chief-0: no data"});
  CHECK(query_of(transport.requests().back()).at("container") == "fetch");
}

TEST_CASE_METHOD(LoggedPods, "the user is told of logs that were deleted with their pods, once the job has ended") {
  serve_log("j-1", {log_line("01", "a")});
  read({});
  job = job_object(kJob, condition("Complete"));
  read({exited_pod(1, 1)}, {.gap_advice = "keep it next time"});
  read({exited_pod(1, 1)}, {.replicas = {"worker-0"}});
  read({});
  job = patched(job, "metadata: {annotations: {train/roles: 'chief:1,worker:7'}}");
  read({});

  const std::string loss = " is missing: they were deleted with their pods";
  CHECK(reporter.lines == Strings{"the log of chief-0 is missing: it was deleted with its pod; keep it next time",
                                  "the log of each of chief-0, worker-0" + loss,
                                  "the log of each of chief-0, worker-0, worker-1 and 5 more" + loss});
}

TEST_CASE_METHOD(LoggedPods, "a log that is gone is reported, and one that is forbidden is an error") {
  transport.reply(refusal_reply(404));
  transport.reply(refusal_reply(404));
  transport.reply(refusal_reply(400, "container is terminated"));
  CHECK(read({running_pod(0), exited_pod(1, 0)}).empty());
  CHECK(reporter.lines == Strings{"the log of chief-0 is missing: its pod was deleted",
                                  "the log of worker-0 is missing: container is terminated (HTTP 400)"});

  transport.reply(refusal_reply(403));
  CHECK(refusal([&] { read({running_pod(0)}); }) == "cannot read the log of pod j-0: refused (HTTP 403)");
}

TEST_CASE("reading a log outlasts a passing refusal") {
  const int status = GENERATE(400, 404, 429, 503);
  LoggedPods pods;
  pods.serve_object(kPod, running_pod(0));
  pods.replies["GET " + pods.api.path(kPod, "j-0") + "/log"] = [&](const SentRequest&) {
    if (pods.clock.elapsed() < Seconds(50)) return refusal_reply(status);
    return Response{.status = 200, .body = log_line("01", "a")};
  };
  CHECK(pods.read({running_pod(0)}) == Strings{"chief-0: a"});
  CHECK(pods.reporter.lines.empty());
}

TEST_CASE_METHOD(LoggedPods, "a log that stays unavailable is an error, after the others have been delivered") {
  replies["GET " + api.path(kPod, "j-0") + "/log"] = [](const SentRequest&) { return refusal_reply(503); };
  serve_log("j-1", {log_line("01", "a")});
  const List pods{running_pod(0), running_pod(1)};

  LineRecorder sink;
  CHECK(refusal([&] { read_pod_logs(api, read_status(job, pointers_to(pods)), pointers_to(pods), {}, sink); }) ==
        "cannot read the log of pod j-0: refused (HTTP 503)");
  CHECK(sink.lines == Strings{"worker-0: a"});
  CHECK(reporter.lines == Strings{"the log of chief-0 is missing: refused (HTTP 503)"});
}

TEST_CASE("a log that starts long after its container is suspected of having been rotated") {
  // The container ran from 00:01:00 to 00:05:00.
  const auto at = [](const std::string& time) { return "2026-01-01T00:" + time + "Z text\n"; };
  struct Row {
    Strings log;
    LogQuery query;
    bool is_suspect;
  };
  const std::vector<Row> rows{
      {{at("01:00")}, {}, false},
      {{at("01:09"), at("04:00")}, {}, false},
      {{at("01:10")}, {}, true},
      {Strings(10'000, at("01:05")), {}, true},
      {{}, {}, true},
      {{at("03:00"), at("03:01")}, {.tail = 2}, false},
      {{at("03:00"), at("03:01")}, {.tail = 3}, true},
      {{at("03:00"), at("04:30")}, {.since = parse_time("2026-01-01T00:04:00Z")}, false},
      {{at("01:00"), at("04:30")}, {.since = parse_time("2026-01-01T00:02:00Z")}, false},
      {{at("03:00"), at("04:30")}, {.since = parse_time("2026-01-01T00:02:00Z")}, true},
  };
  for (std::size_t index = 0; index < rows.size(); ++index) {
    CAPTURE(index);
    LoggedPods pods;
    pods.serve_log("j-0", rows[index].log);
    pods.read({exited_pod(0, 0)}, rows[index].query);
    const auto said = join(pods.reporter.lines, "\n");
    CHECK(said.starts_with("the start of the log of chief-0 may be missing") == rows[index].is_suspect);
  }
}

TEST_CASE_METHOD(LoggedPods, "reading a log outlasts more broken connections than the HTTP client does, but not all") {
  serve_log("j-0", {log_line("01", "a")});
  for (int attempt = 0; attempt < 30; ++attempt) transport.fail(ConnectionError::Stage::after_sending);
  CHECK(read({exited_pod(0, 0)}) == Strings{"chief-0: a"});

  transport.otherwise(
      [](const SentRequest&) -> Response { throw ConnectionError(ConnectionError::Stage::after_sending, "reset"); });
  CHECK(refusal([&] { read({exited_pod(0, 0)}); }) == "reset");
}

}  // namespace
}  // namespace train::k8s::mock
