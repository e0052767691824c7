#include "core/submit/follow.hpp"

#include "core/os/time_limit.hpp"
#include "unit/support/fake_service.hpp"
#include "unit/support/testing.hpp"

namespace train {
namespace {

JobStatus job_in(State state, std::string reason = {}) {
  return {.name = "a", .state = state, .reason = std::move(reason)};
}

JobStatus stuck_job() {
  return {.name = "a", .state = State::preparing, .reason = "cannot pull the image", .stuck = true};
}

Error outage_error() { return {ErrorKind::unavailable, "cannot reach the service"}; }

struct FollowFixture : FakeWorld {
  JobStatus follow_job() { return follow(service, job_in(State::queued), options, context); }

  // "STATE: REASON" of the ended job, or the error.
  std::string result() {
    try {
      const auto job = follow_job();
      return name_of(job.state) + (job.reason.empty() ? "" : ": " + job.reason);
    } catch (const Error& error) {
      error_kind = error.kind();
      return error.what();
    }
  }

  [[nodiscard]] auto seconds_passed() const { return clock.elapsed() / Seconds(1); }

  FakeService service{clock};
  FollowOptions options;
  std::optional<ErrorKind> error_kind;
};

}  // namespace

TEST_CASE_METHOD(FollowFixture, "following reports each reason once in each state") {
  auto with_advice = job_in(State::queued, "no GPU is free");
  with_advice.advice = "ask for fewer";
  const std::vector<JobStatus> steps{with_advice,
                                     job_in(State::queued, "scaling up"),
                                     with_advice,
                                     job_in(State::running),
                                     job_in(State::running),
                                     job_in(State::queued, "scaling up"),
                                     job_in(State::succeeded)};
  service.timeline = [&](int second) { return steps.at(second - 1); };

  CHECK(result() == "SUCCEEDED");
  CHECK(reporter.lines == Strings{"job a is QUEUED: no GPU is free\nask for fewer", "job a is QUEUED: scaling up",
                                  "job a is RUNNING", "job a is QUEUED: scaling up"});
}

TEST_CASE_METHOD(FollowFixture, "a job that had already ended reports no progress while its logs are read") {
  service.timeline = [](int second) { return job_in(second < 3 ? State::running : State::succeeded); };

  CHECK(follow(service, job_in(State::succeeded), options, context).state == State::succeeded);
  CHECK(reporter.lines.empty());
}

TEST_CASE_METHOD(FollowFixture, "a job that is being stopped as failed is not called cancelling") {
  SECTION("by this follower") {
    options.queue_timeout = Seconds(1);
    service.timeline = [](int) { return job_in(State::queued); };
    result();
    CHECK(reporter.lines == Strings{"job a is QUEUED", "stopping job a, because it could not start"});
  }
  SECTION("by another") {
    service.timeline = [](int second) { return job_in(second < 3 ? State::cancelling : State::failed, "no image"); };
    CHECK(result() == "FAILED: no image");
    CHECK(reporter.lines == Strings{"job a is being stopped"});
  }
}

TEST_CASE_METHOD(FollowFixture, "following a job that is deleted ends as a cancel") {
  service.timeline = [](int) { return std::nullopt; };

  CHECK(result() == "job a was deleted");
  CHECK(error_kind == ErrorKind::job_cancelled);
}

TEST_CASE_METHOD(FollowFixture, "--timeout ends the wait, and leaves the job alone") {
  options.timeout = Seconds(10);
  SECTION("while the service answers") {
    service.timeline = [](int) { return job_in(State::queued, "no GPU is free"); };
    CHECK(result() == "job a is still QUEUED after 10s: no GPU is free");
  }
  SECTION("during an outage") {
    service.timeline = [](int) -> JobStatus { throw outage_error(); };
    CHECK(result() == "job a is still QUEUED after 10s");
  }
  SECTION("while the service is silent") {
    service.timeline = [&](int) {
      clock.sleep(Seconds(3600));
      return job_in(State::succeeded);
    };
    CHECK(result() == "job a is still QUEUED after 10s");
  }
  CHECK(error_kind == ErrorKind::timed_out);
  CHECK(seconds_passed() == 10);
  CHECK(service.calls.empty());
}

TEST_CASE_METHOD(FollowFixture, "time that was spent before following counts towards --timeout") {
  options.timeout = Seconds(10);
  const TimeLimit limit(clock, time_for(options.timeout));
  clock.advance(Seconds(7));
  service.timeline = [](int) { return job_in(State::running); };

  CHECK(result() == "job a is still RUNNING after 10s");
  CHECK(seconds_passed() == 10);
}

TEST_CASE_METHOD(FollowFixture, "a job that had already ended keeps its result if it can no longer be read") {
  RecordedLog sink;
  options.sink = &sink;
  service.timeline = [](int) -> JobStatus { throw Error(ErrorKind::rejected, "forbidden"); };

  CHECK(follow(service, job_in(State::succeeded), options, context).state == State::succeeded);
  CHECK(reporter.lines == Strings{"forbidden; the log may be incomplete"});
}

TEST_CASE_METHOD(FollowFixture, "each outage gets five minutes of its own, and one warning") {
  service.timeline = [](int second) {
    const bool is_up = second == 251 || second > 500;
    if (!is_up) throw outage_error();
    return job_in(second > 500 ? State::succeeded : State::running);
  };
  const std::string warning = "cannot reach the service; retrying for up to 5m";

  CHECK(result() == "SUCCEEDED");
  CHECK(reporter.lines == Strings{warning, "job a is RUNNING", warning});
}

TEST_CASE_METHOD(FollowFixture, "following gives up after five minutes of outage, and at once if it is refused") {
  SECTION("an outage") {
    service.timeline = [](int) -> JobStatus { throw outage_error(); };
    CHECK(result() == "cannot reach the service");
    CHECK(seconds_passed() == 301);
  }
  SECTION("a refusal") {
    service.timeline = [](int) -> JobStatus { throw Error(ErrorKind::rejected, "forbidden"); };
    CHECK(result() == "forbidden");
    CHECK(seconds_passed() == 1);
  }
}

TEST_CASE("a stuck job is stopped, unless it has recovered for 30 seconds") {
  struct Row {
    const char* description;
    // The job is stuck from second 1 on, apart from this stretch.
    int break_start;
    int break_end;
    State state_in_break;
    int stopped_at;
  };
  const std::vector<Row> rows{
      {"no break", 0, 0, State::preparing, 121},
      {"a short break does not restart the timer", 50, 70, State::preparing, 121},
      {"the job is not stopped in a break", 110, 130, State::preparing, 130},
      {"a long break restarts the timer", 50, 90, State::preparing, 210},
      {"running restarts it at once", 50, 51, State::running, 171},
  };
  for (const auto& row : rows) {
    CAPTURE(row.description);
    FollowFixture fixture;
    fixture.options.stuck_timeout = Seconds(120);
    fixture.service.timeline = [&](int second) {
      const bool in_break = second >= row.break_start && second < row.break_end;
      return in_break ? job_in(row.state_in_break) : stuck_job();
    };

    CHECK(fixture.result() == "FAILED: could not start: cannot pull the image");
    CHECK(fixture.service.calls == Strings{"cancel: could not start: cannot pull the image"});
    CHECK(fixture.seconds_passed() == row.stopped_at + 1);
  }
}

TEST_CASE_METHOD(FollowFixture, "a stuck job is left alone without a limit, or on a backend that cannot cancel") {
  service.timeline = [](int second) { return second < 500 ? stuck_job() : job_in(State::succeeded); };
  SECTION("no limit") { options = {}; }
  SECTION("no cancel") { options = {.stuck_timeout = Seconds(5), .queue_timeout = Seconds(5), .can_cancel = false}; }

  CHECK(result() == "SUCCEEDED");
  CHECK(service.calls.empty());
}

TEST_CASE_METHOD(FollowFixture, "--start-timeout stops only a job that has never started") {
  options.queue_timeout = Seconds(60);
  SECTION("it stays queued") {
    service.timeline = [](int) { return job_in(State::queued); };
    CHECK(result() == "FAILED: could not start: --start-timeout expired");
    CHECK(seconds_passed() == 61);
  }
  SECTION("it ran, and was evicted") {
    service.timeline = [](int second) {
      if (second == 5) return job_in(State::running);
      return job_in(second < 200 ? State::queued : State::succeeded);
    };
    CHECK(result() == "SUCCEEDED");
  }
}

TEST_CASE_METHOD(FollowFixture, "a stop that meets an outage is sent again") {
  options.queue_timeout = Seconds(1);
  service.timeline = [](int) { return job_in(State::queued, "no quota"); };
  service.on_cancel = [&] {
    if (service.calls.size() == 1) throw outage_error();
  };

  CHECK(result() == "FAILED: could not start: no quota");
  CHECK(service.calls == Strings(2, "cancel: could not start: no quota"));
}

TEST_CASE_METHOD(FollowFixture, "a job that fails before it starts is given its last reason for waiting") {
  std::vector<JobStatus> steps{job_in(State::queued, "no quota"), job_in(State::queued),
                               job_in(State::failed, "deadline exceeded")};
  service.timeline = [&](int second) { return steps.at(second - 1); };
  SECTION("it never ran") { CHECK(result() == "FAILED: deadline exceeded; it was last seen waiting: no quota"); }
  SECTION("it got its nodes") {
    steps[1].state = State::preparing;
    CHECK(result() == "FAILED: deadline exceeded");
  }
  SECTION("it ran") {
    steps[1].state = State::running;
    CHECK(result() == "FAILED: deadline exceeded");
  }
}

TEST_CASE_METHOD(FollowFixture, "await_end returns when the job has ended or is gone, and no later than its timeout") {
  const auto wait = [&] { await_end(service, job_in(State::cancelling), clock, Seconds(10)); };
  SECTION("it ends") {
    service.timeline = [](int second) { return job_in(second < 3 ? State::cancelling : State::cancelled); };
    wait();
    CHECK(seconds_passed() == 3);
  }
  SECTION("it is gone") { CHECK(refusal(wait) == "no error"); }
  SECTION("it does not end") {
    service.job = job_in(State::cancelling);
    CHECK(refusal(wait) == "job a is still CANCELLING after 10s");
  }
  CHECK(reporter.lines.empty());
}

TEST_CASE_METHOD(FollowFixture, "require_success shows the failed replica's last lines, if it can, before the error") {
  auto job = job_in(State::failed, "worker-1 exited with code 7");
  job.advice = "see the log";
  job.replicas = {{.replica = {RoleKind::worker, 1}, .state = State::failed}};
  const auto verdict = [&](const JobStatus& ended) {
    return refusal([&] { require_success(service, ended, true, context); });
  };

  SECTION("the log can be read") {
    service.log.pending = {{.text = "Traceback"}, {.text = "KeyError"}};
    CHECK(verdict(job) == "job a failed: worker-1 exited with code 7 | see the log");
    CHECK(reporter.lines == Strings{"last lines of worker-1:\nTraceback\nKeyError"});
    CHECK(service.log_query.replicas == Strings{"worker-1"});
    CHECK(service.log_query.tail == 20);
  }
  SECTION("the log cannot be read") {
    service.log.failure = ErrorKind::rejected;
    CHECK(verdict(job) == "job a failed: worker-1 exited with code 7 | see the log");
    CHECK(reporter.lines.empty());
  }
  SECTION("the job did not fail") {
    CHECK(verdict(job_in(State::cancelled)) == "job a was cancelled");
    CHECK(verdict(job_in(State::succeeded)) == "no error");
  }
}

}  // namespace train
