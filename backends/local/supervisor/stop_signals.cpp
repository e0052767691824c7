#include "backends/local/supervisor/stop_signals.hpp"

#include <atomic>
#include <csignal>

namespace train::local {
namespace {

std::atomic<bool> got_stop_signal = false;

extern "C" void note_stop_signal(int number) {
  if (number != SIGXFSZ) got_stop_signal = true;
}

}  // namespace

void catch_stop_signals() {
  // SIGXFSZ is handled and not ignored, because the replicas would go on ignoring it.
  struct sigaction action{};
  action.sa_handler = note_stop_signal;
  for (const int number : {SIGHUP, SIGINT, SIGTERM, SIGQUIT, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ})
    sigaction(number, &action, nullptr);

  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
}

bool take_stop_signal() { return got_stop_signal.exchange(false); }

}  // namespace train::local
