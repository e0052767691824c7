#include "backends/local/inside/foreground.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>

#include "core/os/signals.hpp"

namespace train::local {
namespace {

std::atomic<pid_t> foreground_child = 0;
std::atomic<bool> foreground_has_terminal = false;

extern "C" void pass_signal_to_child(int number, siginfo_t* origin, void*) {
  // For a key, the terminal itself signals the child.
  const bool is_from_key = (number == SIGINT || number == SIGQUIT) && origin->si_code != SI_USER;
  if (is_from_key) return;
  const bool is_ignored_by_shell = number == SIGTERM && foreground_has_terminal;
  kill(foreground_child, is_ignored_by_shell ? SIGHUP : number);
}

class SignalForwarding {
 public:
  explicit SignalForwarding(pid_t child) {
    foreground_child = child;
    struct sigaction action{};
    action.sa_sigaction = pass_signal_to_child;
    action.sa_flags = SA_SIGINFO;
    for (auto& [number, earlier_action] : signals_) {
      sigaction(number, nullptr, &earlier_action);
      if (earlier_action.sa_handler != SIG_IGN) sigaction(number, &action, nullptr);
    }
  }
  SignalForwarding(const SignalForwarding&) = delete;
  SignalForwarding& operator=(const SignalForwarding&) = delete;

  ~SignalForwarding() {
    for (const auto& [number, earlier_action] : signals_) sigaction(number, &earlier_action, nullptr);
  }

 private:
  struct Signal {
    int number;
    struct sigaction earlier_action;
  };
  std::array<Signal, 4> signals_{{{.number = SIGINT}, {.number = SIGQUIT}, {.number = SIGTERM}, {.number = SIGHUP}}};
};

// Leaves the child unreaped, so that its ID stays its own for as long as signals are sent there.
void wait_and_forward_signals(pid_t child) {
  const SignalForwarding forwarding(child);
  // One may have come just before.
  if (interrupted()) kill(child, SIGHUP);
  siginfo_t ended{};
  while (waitid(P_PID, static_cast<id_t>(child), &ended, WEXITED | WNOWAIT) < 0 && errno == EINTR) continue;
}

}  // namespace

int run_in_foreground(const ProcessOptions& options) {
  foreground_has_terminal = isatty(options.input) == 1;
  const pid_t child = start_process(options);
  wait_and_forward_signals(child);
  int status = 0;
  waitpid(child, &status, 0);
  // A signal that came too early to be passed on decides the exit code, and not the hang-up that stood in for it.
  throw_if_interrupted();
  return exit_code_of(status);
}

}  // namespace train::local
