#include "backends/common/polling_watch.hpp"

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

}  // namespace train
