#include "core/os/signals.hpp"

#include <poll.h>

#include <algorithm>
#include <atomic>
#include <csignal>

#include "core/base/error.hpp"

namespace train {
namespace {

std::atomic<int> received_signal = 0;

extern "C" void note_signal(int number) { received_signal = number; }

}  // namespace

void catch_signals() {
  struct sigaction action{};
  action.sa_handler = note_signal;
  action.sa_flags = SA_RESETHAND;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  action.sa_flags = 0;  // a closing terminal and its shell each send one
  if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) sigaction(SIGHUP, &action, nullptr);  // nohup keeps its effect
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGCHLD, SIG_DFL);  // if inherited as ignored, children would leave no exit code
}

void restore_default_signals() {
  for (const int number : {SIGINT, SIGTERM, SIGPIPE, SIGHUP, SIGQUIT, SIGCHLD}) std::signal(number, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
}

bool interrupted() { return received_signal != 0; }

void throw_if_interrupted() {
  if (received_signal == SIGINT) throw Error(ErrorKind::interrupted, "interrupted");
  if (received_signal == SIGHUP) throw Error(ErrorKind::hung_up, "the terminal was closed");
  if (received_signal == SIGTERM) throw Error(ErrorKind::terminated, "stopped by SIGTERM");
}

void forget_interruption() { received_signal = 0; }

}  // namespace train
