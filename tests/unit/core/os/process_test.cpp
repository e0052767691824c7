#include "core/os/process.hpp"

#include <sys/wait.h>

#include <csignal>

#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("a discarded process is killed, and reaped by the time that the next is discarded") {
  const auto first = start_process({.command = {"sleep", "100"}});
  const auto second = start_process({.command = {"sleep", "100"}});

  discard_process(first);
  // This waits for its end, and leaves it unreaped.
  siginfo_t end{};
  if (waitid(P_PID, static_cast<id_t>(first), &end, WEXITED | WNOWAIT) == 0) CHECK(end.si_status == SIGKILL);
  discard_process(second);

  CHECK(waitpid(first, nullptr, WNOHANG) == -1);
}

}  // namespace train
