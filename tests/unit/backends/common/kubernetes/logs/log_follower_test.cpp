#include "backends/common/kubernetes/logs/log_follower.hpp"

#include "backends/common/kubernetes/status/job_status.hpp"
#include "unit/backends/common/kubernetes/mock_cluster.hpp"
#include "unit/support/testing.hpp"

namespace train::k8s::mock {
namespace {

struct FollowedPods : Cluster {
  explicit FollowedPods(const LogQuery& query = {}) : follower(api, *streams, query, sink) {}

  void see(const List& pods) {
    follower.update(read_status(job, pointers_to(pods)), pointers_to(pods));
    follower.advance();
  }
  // The chief's newest stream gets its part of `log`, and ends. Returns whether all logs are finished.
  bool answer(const Strings& log, int status) {
    chief().pending_bytes = log_reply(log, query_of(chief().request));
    end_stream(chief(), status);
    streams->pump({});
    return follower.advance();
  }
  void pass(Milliseconds time) {
    clock.advance(time);
    follower.advance();
  }
  // Silence counts only when it has been seen twice. Returns whether all logs are finished.
  bool stay_silent(Milliseconds time) {
    pass(time);
    return follower.advance();
  }
  void send(const std::string& bytes) {
    chief().pending_bytes = bytes;
    streams->pump({});
    follower.advance();
  }
  bool refuse(int status, const std::string& message) {
    chief().ending = true;
    chief().response = refusal_reply(status, message);
    streams->pump({});
    return follower.advance();
  }
  FakeTransport::Stream& chief() { return stream("pods/j-0/log"); }
  bool follows() { return query_of(chief().request).contains("follow"); }

  Value job = job_object(kJob);
  std::unique_ptr<StreamGroup> streams = transport.make_stream_group();
  LineRecorder sink;
  PodLogFollower follower;
};

TEST_CASE_METHOD(FollowedPods, "a log is finished only by a read that began after its container ended") {
  see({running_pod(0), starting_pod(1)});
  CHECK(transport.streams().size() == 1);
  CHECK(!answer({log_line("01", "a")}, 200));
  CHECK(follows());

  see({exited_pod(0, 0)});
  CHECK(!answer({log_line("01", "a")}, 200));
  CHECK(!follows());

  // A reply that ends in mid-line has to be confirmed.
  const Strings log{log_line("01", "a"), "2026-01-01T00:00:02Z last words"};
  CHECK(!answer(log, 200));
  pass(Seconds(1));
  CHECK(answer(log, 200));
  CHECK(reporter.lines.empty());
  CHECK(sink.lines == Strings{"chief-0: a", "chief-0: last words"});
}

TEST_CASE_METHOD(FollowedPods,
                 "an empty file after a rotation is no gap, if the stream lasted to the container's end") {
  const bool lasted = GENERATE(true, false);
  auto exited = exited_pod(0, 0);
  auto& state = exited.slot("status").slot("containerStatuses").edit_items().at(0).slot("state");
  state.slot("terminated").set("finishedAt", "2026-01-01T00:00:05Z");

  see({running_pod(0)});
  pass(Seconds(lasted ? 5 : 2));
  answer({log_line("01", "a")}, 200);
  see({exited});
  answer({}, 200);
  CHECK(answer({}, 200));
  CHECK(reporter.lines.size() == (lasted ? 0 : 1));
}

TEST_CASE_METHOD(FollowedPods, "a broken log stream is reopened at once if it brought lines, or else after a pause") {
  see({running_pod(0)});
  answer({log_line("01", "a")}, 0);
  CHECK(transport.streams().size() == 2);

  answer({log_line("01", "a")}, 0);
  pass(Milliseconds(299));
  CHECK(transport.streams().size() == 2);
  pass(Milliseconds(1));
  CHECK(transport.streams().size() == 3);
  CHECK(sink.lines == Strings{"chief-0: a"});
}

TEST_CASE("a restarted container gets a stream of its own, from its first line") {
  FollowedPods pods({.tail = 1});
  pods.see({running_pod(0)});
  auto& first_run = pods.chief();
  CHECK(query_of(first_run.request).at("tailLines") == "1");

  pods.see({running_pod(0, container_status("restartCount: 1"))});
  CHECK(!query_of(pods.chief().request).contains("tailLines"));

  // The first run is now the previous one. A plain request would read the second run's log twice.
  end_stream(first_run, 200);
  pods.streams->pump({});
  pods.pass(Seconds(1));
  REQUIRE(pods.transport.streams().size() == 3);
  CHECK(query_of(pods.chief().request).contains("previous"));
}

TEST_CASE_METHOD(FollowedPods, "a container that outlives its job is read one last time") {
  see({running_pod(0)});
  auto& endless = chief();
  job = job_object(kJob, condition("Complete"));
  see({running_pod(0)});

  CHECK(endless.closed);
  CHECK(!follows());
  CHECK(answer({}, 200));
}

TEST_CASE("a passing failure loses no line, before or after the container's end") {
  const int status = GENERATE(0, 400, 401, 404, 429, 500, 503);
  CAPTURE(status);
  FollowedPods pods;
  for (const auto& pod : {running_pod(0), exited_pod(0, 0)}) {
    pods.see({pod});
    for (int attempt = 0; attempt < 40; ++attempt) {
      REQUIRE(!pods.answer({}, status));
      pods.pass(Seconds(5));
    }
  }

  pods.answer({log_line("01", "a")}, 200);
  CHECK(pods.sink.lines == Strings{"chief-0: a"});
  CHECK(!contains(join(pods.reporter.lines, "\n"), "missing"));
}

TEST_CASE("a log that cannot be read is given up with a warning that names its replica") {
  struct Row {
    int status;
    std::string message;
    Seconds limit;
  };
  const auto row = GENERATE(Row{403, "forbidden", Seconds(0)}, Row{503, "busy", Seconds(300)},
                            Row{400, "container is terminated", Seconds(2)});
  FollowedPods pods;
  pods.see({exited_pod(0, 0)});
  while (!pods.refuse(row.status, row.message)) pods.pass(Seconds(2));

  CHECK(pods.clock.elapsed() == row.limit);
  CHECK(pods.reporter.lines.back() ==
        "the log of chief-0 is missing: " + row.message + " (HTTP " + std::to_string(row.status) + ")");
}

TEST_CASE_METHOD(FollowedPods, "an error that the kubelet writes in place of the log is not the log's end") {
  see({exited_pod(0, 0)});
  CHECK(!answer({"failed to create fsnotify watcher: too many open files"}, 200));
  pass(Seconds(1));
  CHECK(answer({log_line("01", "a")}, 200));
  CHECK(sink.lines == Strings{"chief-0: a"});
}

TEST_CASE_METHOD(FollowedPods, "a pod that is deleted before its log was read to the end is reported") {
  see({running_pod(0)});
  answer({log_line("01", "a")}, 0);
  see({});
  CHECK(answer({}, 404));
  CHECK(reporter.lines ==
        Strings{"the end of the log of chief-0 may be missing after 2026-01-01T00:00:01Z: its pod was deleted"});
}

TEST_CASE_METHOD(FollowedPods, "a pod that is deleted before its container started has no log to miss") {
  auto pod = exited_pod(0, 137);
  pod.slot("status").slot("containerStatuses").edit_items().at(0).slot("state").slot("terminated").erase("startedAt");
  see({pod});
  see({});
  CHECK(refuse(404, "not found"));
  CHECK(reporter.lines.empty());
}

TEST_CASE_METHOD(FollowedPods, "a pod whose stream lasted until it was stopped has no gap") {
  see({running_pod(0, "metadata: {deletionTimestamp: '2026-01-01T00:00:05Z'}")});
  answer({log_line("01", "a")}, 200);
  see({});
  CHECK(answer({}, 404));
  CHECK(reporter.lines.empty());
}

TEST_CASE_METHOD(FollowedPods, "after the job's end, a 404 is final only if the pod is gone") {
  see({exited_pod(0, 0)});
  answer({}, 404);
  end_stream(stream("pods/j-0"), 404);
  streams->pump({});
  CHECK(follower.advance());
  CHECK(reporter.lines == Strings{"the log of chief-0 is missing: its pod was deleted"});
}

TEST_CASE_METHOD(FollowedPods, "a replica whose pod came and went unseen is reported when the job ends") {
  job = job_object(kJob, condition("Complete"));
  see({exited_pod(0, 0)});
  REQUIRE(reporter.lines.size() == 1);
  CHECK(reporter.lines[0].starts_with("the log of worker-0 is missing: it was deleted with its pod"));
}

TEST_CASE_METHOD(FollowedPods, "a quiet stream stays open, unless the log has lines that it did not bring") {
  Strings log{log_line("01", "a")};
  see({running_pod(0)});
  auto& quiet = chief();
  send(log[0]);

  stay_silent(Seconds(10));
  CHECK(query_of(chief().request).at("tailLines") == "1");
  answer(log, 200);
  stay_silent(Seconds(19));
  CHECK(!quiet.closed);

  log.push_back(log_line("25", "b"));
  stay_silent(Seconds(1));
  answer(log, 200);
  stay_silent(Seconds(3));
  CHECK(quiet.closed);

  answer(log, 200);
  CHECK(sink.lines == Strings{"chief-0: a", "chief-0: b"});
  CHECK(follows());
  CHECK(reporter.lines.empty());
}

TEST_CASE_METHOD(FollowedPods, "neither a stream that outlasts its container nor a silent final read hangs") {
  see({running_pod(0)});
  auto& stalled = chief();
  see({exited_pod(0, 0)});
  stay_silent(Seconds(3));
  CHECK(stalled.closed);
  CHECK(!follows());

  while (!stay_silent(Seconds(1))) REQUIRE(clock.elapsed() < Seconds(400));
  CHECK(reporter.lines.back() == "the log of chief-0 is missing: the connection keeps breaking or falling silent");
}

TEST_CASE("a first line long after the start is suspect only if no stream was open in between") {
  const bool was_watching = GENERATE(true, false);
  FollowedPods pods;
  pods.clock.advance(Seconds(was_watching ? 60 : 180));
  pods.see({running_pod(0)});
  if (was_watching) pods.clock.advance(Seconds(120));
  pods.send("2026-01-01T00:03:00Z late\n");
  pods.pass(Seconds(1));

  const Strings warning{
      "the start of the log of chief-0 may be missing: its node has no line from the first 2m, so it was silent or the "
      "log was rotated"};
  CHECK(pods.reporter.lines == (was_watching ? Strings{} : warning));
}

TEST_CASE_METHOD(FollowedPods, "runs that came and went before the follower are reported") {
  see({running_pod(0, container_status("restartCount: 3"))});
  CHECK(reporter.lines == Strings{"the log of chief-0 before restart 2 is missing: its node keeps no older runs"});
}

TEST_CASE_METHOD(FollowedPods, "a final read that breaks among the repeats is resumed from the end") {
  const Strings log{log_line("01.1", "a"), log_line("01.2", "b")};
  replies["GET " + api.path(kPod, "j-0") + "/log"] = [&](const SentRequest& request) {
    return Response{.status = 200, .body = log_reply(log, query_of(request))};
  };
  see({exited_pod(0, 0)});
  answer({log[0]}, 0);
  for (int attempt = 0; attempt < 2; ++attempt) {
    answer({log[0]}, 0);
    pass(Seconds(1));
  }

  CHECK(query_of(chief().request).contains("tailLines"));
  CHECK(answer(log, 200));
  CHECK(sink.lines == Strings{"chief-0: a", "chief-0: b"});
}

TEST_CASE_METHOD(FollowedPods, "a follower that comes after a restart reads the run that crashed, once") {
  const List pods{running_pod(0, container_status("restartCount: 1"))};
  see(pods);
  see(pods);

  REQUIRE(transport.streams().size() == 2);
  CHECK(query_of(transport.streams()[0]->request).contains("previous"));
  CHECK(!query_of(transport.streams()[1]->request).contains("previous"));
}

}  // namespace
}  // namespace train::k8s::mock
