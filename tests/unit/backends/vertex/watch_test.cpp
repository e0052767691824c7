#include "backends/vertex/watch.hpp"

#include <numeric>

#include "backends/vertex/service.hpp"
#include "core/submit/follow.hpp"
#include "unit/backends/vertex/custom_jobs.hpp"
#include "unit/backends/vertex/fake_logging.hpp"
#include "unit/support/testing.hpp"

namespace train::vertex {
namespace {

using Numbers = std::vector<std::int64_t>;

struct NumberedLines : LogSink {
  void write(const LogLine& line) override { numbers.push_back(to_integer(line.text).value_or(-1)); }

  Numbers numbers;
};

Numbers numbers_from(std::int64_t first, std::size_t count) {
  Numbers numbers(count);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

// A job with a chief and two workers, which runs from the fake clock's start until `end`.
struct WatchedJob : VertexWorld {
  WatchedJob() {
    transport.otherwise([this](const SentRequest& request) -> Response {
      if (contains(request.url, "entries:list")) return logging.answer(request);
      const auto body = contains(request.url, "customJobs/") ? current() : Value(Map{{"customJobs", List{current()}}});
      return {.status = 200, .body = to_json(body)};
    });
  }

  [[nodiscard]] Value current() const {
    const auto now = clock.now();
    auto job = custom_job("7", now < end ? "RUNNING" : end_state, "chief-1_worker-2");
    if (now >= end) job.set("endTime", format_time(end));
    if (now >= end + cause_delay && end_state == "FAILED") {
      job.set("error", Map{{"message", "The replica workerpool1-1 exited with a non-zero status of 7."}});
    }
    return job;
  }

  JobStatus status() { return service->status("a").value_or(JobStatus()); }
  JobStatus follow_job() { return follow(*service, status(), options, context); }

  // Whether the lines, in any order, are these. A comparison in CHECK would print them all.
  [[nodiscard]] bool printed_each_once(const Numbers& expected) const {
    auto numbers = sink.numbers;
    std::ranges::sort(numbers);
    return numbers == expected;
  }

  Time start = clock.now();
  Time end = start + Seconds(30);
  std::string end_state = "SUCCEEDED";
  Seconds cause_delay{60};
  FakeLogging logging{clock};
  NumberedLines sink;
  FollowOptions options{.sink = &sink};
  std::unique_ptr<JobService> service = make_service(settings, context);
};

}  // namespace

TEST_CASE_METHOD(WatchedJob, "following 70,000 Vertex lines stays within the quota, and gives each once") {
  logging.add("workerpool0-0", 70'000, start);
  for (std::size_t position = 0; position < logging.entries.size(); position += 997) {
    logging.entries[position].delay = Seconds(25);
  }
  end = start + Seconds(71);

  CHECK(follow_job().state == State::succeeded);
  CHECK(printed_each_once(numbers_from(0, 70'000)));
  CHECK(logging.refusals == 0);
  CHECK(clock.elapsed() < Seconds(300));
}

TEST_CASE_METHOD(WatchedJob, "a Vertex log is complete even if other readers use most of the quota") {
  logging.add("workerpool0-0", 5000, start);
  logging.reads_per_minute = 3;

  CHECK(follow_job().state == State::succeeded);
  CHECK(printed_each_once(numbers_from(0, 5000)));
  CHECK(contains(reporter.lines, "the project has used up Cloud Logging's 60 reads a minute; waiting for more"));
}

TEST_CASE_METHOD(WatchedJob, "a late Vertex line is printed, however late, or after the end") {
  logging.add("workerpool0-0", 10, start);
  logging.add("workerpool0-0", 10, start + Seconds(299));
  end = start + Seconds(300);
  SECTION("minutes late") { logging.entries[3].delay = Seconds(200); }
  SECTION("every line is late") {
    for (auto& entry : logging.entries) entry.delay = Seconds(20);
  }

  follow_job();
  CHECK(printed_each_once(numbers_from(0, 20)));
}

TEST_CASE_METHOD(WatchedJob, "a long Vertex log does not hold up --timeout") {
  logging.add("workerpool0-0", 70'000, start);
  clock.advance(Seconds(70));
  end = start + Seconds(1000);
  options.timeout = Seconds(2);

  CHECK(refusal([&] { follow_job(); }) == "job a is still RUNNING after 2s");
  CHECK(clock.elapsed() < Seconds(73));
}

TEST_CASE_METHOD(WatchedJob, "a Vertex tail takes at most three requests, and has each replica's last lines") {
  logging.add("service", 10, start);
  logging.add("workerpool1-1", 10, start + Seconds(1));
  logging.add("workerpool1-0", 30'000, start + Seconds(2));
  logging.add("workerpool0-0", 40'000, start + Seconds(40));
  end = start + Seconds(GENERATE(81, 99, 1000));
  clock.advance(Seconds(100));

  const std::vector<std::pair<LogQuery, Numbers>> rows{
      {{.tail = 2}, {8, 9, 18, 19, 30'018, 30'019, 70'018, 70'019}},
      {{.replicas = {"worker-1"}, .tail = 2}, {18, 19}},
      {{.replicas = {"worker"}, .tail = 1}, {19, 30'019}},
      {{.tail = 0}, {}},
  };
  for (const auto& [query, expected] : rows) {
    logging.reads.clear();
    sink.numbers.clear();
    const auto job = status();
    service->open_logs(job, query)->read(sink, has_ended(job.state));
    CHECK(sink.numbers == expected);
    CHECK(logging.reads.size() <= 3);
  }
}

TEST_CASE_METHOD(WatchedJob, "following after a Vertex tail gives the later lines, and no earlier ones") {
  const int tail = GENERATE(0, 5, 1500);
  logging.add("workerpool0-0", 5000, start);
  logging.add("workerpool0-0", 100, start + Seconds(20));
  logging.entries[5050].delay = Seconds(6);
  clock.advance(Seconds(10));
  options.query = {.replicas = {"chief"}, .tail = tail};

  follow_job();
  CHECK(printed_each_once(numbers_from(5000 - tail, 100 + tail)));
}

TEST_CASE_METHOD(WatchedJob, "a Vertex job's cause of failure is awaited, but not for ever") {
  end_state = "FAILED";
  options.sink = nullptr;
  SECTION("it comes a minute after the end") { CHECK(follow_job().reason == "worker-1 exited with code 7"); }
  SECTION("it never comes") {
    cause_delay = Seconds(10'000);
    CHECK(follow_job().reason == "Vertex has not reported the cause");
    CHECK(clock.now() < end + Seconds(95));
  }
  CHECK(reporter.lines.back() == "job a has failed; Vertex can take a minute to report the cause");
}

TEST_CASE_METHOD(WatchedJob, "a log that stays over the quota does not replace a Vertex job's result") {
  logging.reads_per_minute = 0;
  options.needs_logs = GENERATE(false, true);

  CHECK(follow_job().state == State::succeeded);
  CHECK(
      reporter.lines.back().starts_with("cannot read the logs: Quota exceeded (HTTP 429); the log of chief-0, "
                                        "worker-0, worker-1 may be incomplete\nCloud Logging allows"));
}

}  // namespace train::vertex
