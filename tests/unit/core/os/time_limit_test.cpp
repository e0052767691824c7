#include "core/os/time_limit.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include "core/os/files.hpp"
#include "core/os/process.hpp"
#include "core/os/real_clock.hpp"
#include "core/os/signals.hpp"
#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("a time limit interrupts from when it passes until it is destroyed") {
  FakeClock clock;
  {
    const TimeLimit limit(clock, Seconds(5));
    clock.advance(Milliseconds(4999));
    CHECK(refusal(throw_if_interrupted) == "no error");

    clock.advance(Milliseconds(1));
    CHECK(refusal(throw_if_interrupted) == "--timeout expired");
    forget_interruption();
    CHECK(interrupted());
  }
  CHECK(!interrupted());
}

TEST_CASE("a last step gets time of its own, but no limit where there was none") {
  FakeClock clock;
  const auto time_for_step = [] {
    const auto step = TimeLimit::at_least(Seconds(1));
    return time_left();
  };
  CHECK(!time_for_step());

  const TimeLimit limit(clock, Seconds(5));
  CHECK(time_for_step() == Seconds(5));
  clock.advance(Seconds(9));
  CHECK(time_for_step() == Seconds(1));
  CHECK(is_out_of_time());
}

TEST_CASE("a timeout gets at least a second, and no more than is left") {
  FakeClock clock;
  CHECK(!time_for(std::nullopt));
  CHECK(time_for(Seconds(0)) == Seconds(1));

  const TimeLimit limit(clock, Seconds(5));
  CHECK(time_for(std::nullopt) == Seconds(5));
  CHECK(time_for(Seconds(3)) == Seconds(3));
  CHECK(time_for(Seconds(9)) == Seconds(5));
}

TEST_CASE("a time limit ends a blocked system call") {
  const TimeLimit limit(real_clock(), Milliseconds(20));
  SECTION("a read") {
    const Pipe pipe;
    CHECK(refusal([&] { return pipe.reader.read_up_to(1); }) == "--timeout expired");
  }
  SECTION("a helper program") {
    CHECK(refusal([] { run_process({"/bin/sleep", "600"}); }) == "--timeout expired while waiting for /bin/sleep");
  }
}

TEST_CASE("a forked child has no time limit") {
  const FakeClock clock;
  const TimeLimit limit(clock, Seconds(0));
  const pid_t child = fork();
  if (child == 0) _exit(interrupted() ? 1 : 0);

  const TimeLimit no_limit(clock, std::nullopt);
  int status = 0;
  REQUIRE(waitpid(child, &status, 0) == child);
  CHECK(exit_code_of(status) == 0);
}

}  // namespace train
