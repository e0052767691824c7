#include "core/submit/follow_many.hpp"

#include "unit/support/fake_service.hpp"
#include "unit/support/testing.hpp"

namespace train {
namespace {

// Jobs called "0", "1" and so on, whose state a test gives for each second.
struct ManyJobs : FakeWorld, FakeService {
  ManyJobs() : FakeService(FakeWorld::clock) {}

  std::optional<JobStatus> status(const std::string& name) override {
    ++status_requests;
    return job_now(name);
  }

  std::vector<JobStatus> list() override {
    std::vector<JobStatus> listed;
    for (const auto& awaited : jobs) {
      if (auto current = job_now(awaited.name)) listed.push_back(std::move(*current));
    }
    return listed;
  }

  std::optional<JobStatus> job_now(const std::string& name) {
    auto current = story(std::stoi(name), static_cast<int>(FakeWorld::clock.elapsed() / Seconds(1)));
    if (!current) return std::nullopt;
    current->name = name;
    if (current->instance.empty()) current->instance = name;
    // FakeService keeps the job that was cancelled.
    if (job && job->name == name) current->state = State::cancelled;
    return current;
  }

  void await(int count, const FollowOptions& options = {}) {
    for (int i = 0; i < count; ++i) jobs.push_back({.name = std::to_string(i), .instance = std::to_string(i)});
    follow_many(*this, jobs, options, context);
  }

  std::function<std::optional<JobStatus>(int index, int second)> story;
  std::vector<JobStatus> jobs;
  int status_requests = 0;
};

JobStatus job_in(State state) { return {.state = state}; }

TEST_CASE_METHOD(ManyJobs, "a job that ends early and is then deleted keeps its result while others run") {
  story = [](int index, int second) -> std::optional<JobStatus> {
    if (index == 0) return job_in(second < 100 ? State::running : State::succeeded);
    if (second < 20) return job_in(State::succeeded);
    return std::nullopt;
  };
  await(2);
  CHECK(refusal([this] { require_all_succeeded(jobs); }) == "no error");
  CHECK(reporter.lines.back() == "job 0 is SUCCEEDED");
}

TEST_CASE_METHOD(ManyJobs, "a later job of the same name is not taken for the awaited one") {
  story = [](int index, int) { return JobStatus{.instance = index == 1 ? "later" : "", .state = State::succeeded}; };
  await(2);
  CHECK(jobs[1].reason == "it was deleted");
  CHECK(refusal([this] { require_all_succeeded(jobs); }) == "1 of 2 jobs ended as CANCELLED: 1");
}

TEST_CASE_METHOD(ManyJobs, "many jobs are watched by listing them, through an outage") {
  story = [](int index, int second) {
    if (second > 10 && second < 60) throw Error(ErrorKind::unavailable, "down");
    if (second < 600) return job_in(State::running);
    return job_in(index == 3 ? State::failed : index == 4 ? State::cancelled : State::succeeded);
  };
  await(50);
  CHECK(status_requests == 100);
  CHECK(std::ranges::count(reporter.lines, "down; retrying for up to 5m") == 1);
  CHECK(refusal([this] { require_all_succeeded(jobs); }) == "1 of 50 jobs failed: 3");
}

TEST_CASE_METHOD(ManyJobs, "a stuck job among many is stopped, and counts as failed") {
  story = [](int index, int second) {
    if (index == 2) return JobStatus{.state = State::queued, .reason = "no image", .stuck = true};
    return job_in(second < 1000 ? State::running : State::succeeded);
  };
  await(8, {.stuck_timeout = Seconds(120)});
  CHECK(calls == Strings{"cancel: could not start: no image"});
  CHECK(jobs[2].state == State::failed);
}

TEST_CASE_METHOD(ManyJobs, "a wait for many jobs that times out names those that have not ended") {
  story = [](int index, int) { return job_in(index == 0 ? State::succeeded : State::running); };
  CHECK(contains(refusal([this] { await(3, {.timeout = Seconds(30)}); }), "--timeout expired before 1, 2 had ended"));
  CHECK(jobs[0].state == State::succeeded);
}

}  // namespace
}  // namespace train
