#include "backends/common/polling_watch.hpp"

#include "core/submit/follow.hpp"
#include "unit/support/fake_service.hpp"
#include "unit/support/testing.hpp"

namespace train {
namespace {

struct PollingFixture {
  PollingFixture() { service.job = job; }

  // The state that the next look gives, or "gone".
  std::string look(Milliseconds timeout = Seconds(10)) const {
    const auto status = watch->next(timeout);
    return status ? name_of(status->state) : "gone";
  }

  FakeClock clock;
  FakeService service{clock};
  RecordedLog sink;
  JobStatus job{.name = "a", .instance = "first", .state = State::running};
  std::unique_ptr<JobWatch> watch = watch_by_polling(service, job, {}, &sink, clock, Milliseconds(300));
};

// Its job succeeds at `end`.
struct PolledService : FakeService {
  using FakeService::FakeService;

  std::optional<JobStatus> status(const std::string&) override {
    return JobStatus{.name = "a", .state = clock.elapsed() < end ? State::running : State::succeeded};
  }

  std::unique_ptr<JobWatch> watch(const JobStatus& watched, const LogQuery& query, LogSink* sink) override {
    return watch_by_polling(*this, watched, query, sink, clock);
  }

  Seconds end{600};
};

// Its reader has stopped, or its disk is full.
struct BlockedSink : LogSink {
  explicit BlockedSink(Clock& time_source) : clock(time_source) {}

  void write(const LogLine&) override {
    if (disk_is_full) throw Error(ErrorKind::io, "no space left");
    clock.sleep(Seconds(3600));
  }

  Clock& clock;
  bool disk_is_full = false;
};

}  // namespace

TEST_CASE_METHOD(PollingFixture, "polling starts at once, and slows down to its longest interval") {
  std::vector<std::int64_t> pauses;
  for (int count = 0; count < 7; ++count) {
    const auto before = clock.slept();
    look();
    pauses.push_back((clock.slept() - before).count());
  }
  CHECK(pauses == std::vector<std::int64_t>{0, 75, 112, 168, 252, 300, 300});
}

TEST_CASE_METHOD(PollingFixture, "a polling watch repeats the last status until the next poll is due") {
  look();
  job.state = State::failed;
  service.job = job;

  CHECK(look(Milliseconds(50)) == "RUNNING");
  CHECK(look(Milliseconds(50)) == "FAILED");
  CHECK(clock.slept() == Milliseconds(75));
}

TEST_CASE_METHOD(PollingFixture, "a polling watch delivers the last lines before it returns an ended job") {
  look();
  job.state = State::succeeded;
  service.job = job;
  service.log.pending = {{.replica = "chief-0", .text = "done"}};

  CHECK(look() == "SUCCEEDED");
  CHECK(sink.lines == Strings{"chief-0: done"});
  CHECK(service.log.reads == std::vector<bool>{false, true});
}

TEST_CASE_METHOD(PollingFixture, "a polled job is gone once it is deleted or replaced") {
  SECTION("deleted") { service.job.reset(); }
  SECTION("replaced") { service.job = JobStatus{.name = "a", .instance = "second"}; }

  CHECK(look() == "gone");
}

TEST_CASE("an unreadable log is a warning, and the polled job's result stands") {
  FakeWorld world;
  PolledService service(world.clock);
  service.log.pending = {{.replica = "chief-0", .text = "read before"}};
  service.log.failure = GENERATE(ErrorKind::rejected, ErrorKind::unavailable, ErrorKind::io);
  RecordedLog sink;

  CHECK(follow(service, {.name = "a"}, {.sink = &sink}, world.context).state == State::succeeded);
  CHECK(sink.lines == Strings{"chief-0: read before"});
  CHECK(world.reporter.lines == Strings{"cannot read the log; still waiting for the job", "job a is RUNNING",
                                        "cannot read the log; the log may be incomplete"});
}

TEST_CASE("a follower that is there for the log gives up on it only while the job runs") {
  FakeWorld world;
  PolledService service(world.clock);
  service.log.failure = ErrorKind::unavailable;
  RecordedLog sink;
  const auto follow_log = [&] { follow(service, {.name = "a"}, {.sink = &sink, .needs_logs = true}, world.context); };

  SECTION("it runs for longer than an outage may last") { CHECK(refusal(follow_log) == "cannot read the log"); }
  SECTION("it ends meanwhile") {
    service.end = Seconds(60);
    CHECK(refusal(follow_log) == "no error");
  }
}

TEST_CASE("a log that holds the wait up until its timeout does not change the job's result") {
  FakeWorld world;
  PolledService service(world.clock);
  service.log.pending = {{.replica = "chief-0", .text = "line"}};
  BlockedSink sink(world.clock);
  FollowOptions options{.timeout = Seconds(10), .sink = &sink};
  const auto result = [&] {
    return refusal([&] { follow(service, {.name = "a", .state = State::running}, options, world.context); });
  };
  const std::string incomplete = "--timeout expired after job a had ended; the log may be incomplete";

  SECTION("the job ends before the read, or during it") {
    service.end = Seconds(GENERATE(0, 5));
    CHECK(result() == "no error");
    CHECK(world.reporter.lines == Strings{incomplete});
  }
  SECTION("the job is still running") { CHECK(result() == "job a is still RUNNING after 10s"); }
  SECTION("the log is what was asked for") {
    service.end = Seconds(5);
    options.needs_logs = true;
    CHECK(result() == incomplete);
  }
  CHECK(world.clock.elapsed() == Seconds(10));
}

TEST_CASE("a failure to print a log is not taken for a failure to read it") {
  FakeWorld world;
  PolledService service(world.clock);
  service.log.pending = {{.replica = "chief-0", .text = "line"}};
  BlockedSink sink(world.clock);
  sink.disk_is_full = true;

  CHECK(refusal([&] { follow(service, {.name = "a"}, {.sink = &sink}, world.context); }) == "no space left");
  CHECK(world.reporter.lines.empty());
}

}  // namespace train
