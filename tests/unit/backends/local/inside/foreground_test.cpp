#include "backends/local/inside/foreground.hpp"

#include "core/os/time_limit.hpp"
#include "unit/support/testing.hpp"

namespace train::local {

TEST_CASE("an interruption just before a foreground program starts ends it, and is reported as itself") {
  FakeClock clock;
  const TimeLimit limit(clock, Seconds(1));
  clock.advance(Seconds(1));

  CHECK(refusal([] { run_in_foreground({.command = {"sleep", "100"}}); }) == "--timeout expired");
}

}  // namespace train::local
