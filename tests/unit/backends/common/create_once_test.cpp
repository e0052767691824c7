#include "backends/common/create_once.hpp"

#include "unit/support/testing.hpp"

namespace train {
namespace {

// What the service does, and what create_once should make of it.
struct CreateOnceCase {
  const char* description;
  // The first requests fail with this error.
  int failures = 0;
  ErrorKind error = ErrorKind::unavailable;
  // The instances that each look at the list finds. The last entry repeats.
  std::vector<Strings> listings;

  std::string result;
  int requests = 1;
  Strings discarded;
  Milliseconds slept{0};
};

}  // namespace

TEST_CASE("create_once leaves exactly one job of a name") {
  const std::vector<CreateOnceCase> cases{
      {.description = "nothing goes wrong", .listings = {{"ours"}}, .result = "ours"},
      {.description = "the list lags behind", .listings = {{}, {}, {"ours"}}, .result = "ours", .slept = Seconds(1)},
      {.description = "a rival came later", .listings = {{"ours", "rival"}}, .result = "ours"},
      {.description = "a rival came first", .listings = {{"rival", "ours"}}, .result = "taken", .discarded = {"ours"}},
      {.description = "the reply is lost",
       .failures = 1,
       .listings = {{"ours"}},
       .result = "taken",
       .slept = Seconds(1)},
      {.description = "the request is lost",
       .failures = 1,
       .listings = {{}, {"ours"}},
       .result = "ours",
       .requests = 2,
       .slept = Seconds(1)},
      {.description = "the service stays down",
       .failures = 99,
       .listings = {Strings()},
       .result = "failed",
       .requests = 4,
       .slept = Seconds(10)},
      {.description = "the service refuses", .failures = 1, .error = ErrorKind::rejected, .result = "failed"},
      {.description = "the job is never listed",
       .listings = {Strings()},
       .result = "the service created the job ours, but does not list it",
       .slept = Seconds(10)},
  };

  for (const auto& row : cases) {
    CAPTURE(row.description);
    int requests = 0;
    std::size_t looks = 0;
    Strings discarded;
    CreateCallbacks service;
    service.send = [&] {
      ++requests;
      if (requests <= row.failures) throw Error(row.error, "failed");
      return "ours";
    };
    service.find = [&] {
      std::vector<JobStatus> jobs;
      for (const auto& instance : row.listings.at(looks)) jobs.push_back({.instance = instance});
      if (looks + 1 < row.listings.size()) ++looks;
      return jobs;
    };
    service.discard = [&](const JobStatus& job) { discarded.push_back(job.instance); };

    FakeClock clock;
    std::string result;
    try {
      const auto job = create_once(service, clock);
      result = job ? job->instance : "taken";
    } catch (const Error& error) {
      result = error.what();
    }
    CHECK(result == row.result);
    CHECK(requests == row.requests);
    CHECK(discarded == row.discarded);
    CHECK(clock.slept() == row.slept);
  }
}

}  // namespace train
