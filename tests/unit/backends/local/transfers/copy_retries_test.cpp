#include "backends/local/transfers/copy_retries.hpp"

#include "unit/support/fakes.hpp"
#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("a local copy is retried for the whole of an outage, but only twice after a refusal") {
  const auto attempts_until_failure = [](ErrorKind kind, int attempts_with_progress) {
    FakeClock clock;
    local::CopyRetries retries(clock, Seconds(60));
    int attempts = 0;
    const auto copy = [&] {
      ++attempts;
      if (attempts <= attempts_with_progress) retries.note_progress();
      throw Error(kind, "no luck");
    };
    CHECK(refusal([&] { retries.run(copy, [](const Error&) {}); }) == "no luck");
    return attempts;
  };

  CHECK(attempts_until_failure(ErrorKind::rejected, 0) == 3);
  CHECK(attempts_until_failure(ErrorKind::unavailable, 0) == 31);
  CHECK(attempts_until_failure(ErrorKind::unavailable, 100) == 130);
}

}  // namespace train
