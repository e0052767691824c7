#include "core/os/signals.hpp"

#include <array>
#include <atomic>
#include <csignal>

#include "core/os/time_limit.hpp"

namespace train {
namespace {

std::atomic<int> received_signal = 0;
std::atomic<int> received_rare_signal = 0;

// These count as SIGTERM, until raise_rare_signal.
constexpr std::array kRareSignals{SIGQUIT, SIGUSR1, SIGUSR2, SIGXCPU};
constexpr std::array kSignalsToRestore{SIGINT, SIGTERM, SIGPIPE, SIGHUP, SIGQUIT, SIGCHLD, SIGXFSZ};

extern "C" void note_signal(int number) {
  const bool is_rare = number != SIGINT && number != SIGTERM && number != SIGHUP;
  if (is_rare) received_rare_signal = number;
  received_signal = is_rare ? SIGTERM : number;
}

void install_handler(int number, int flags) {
  struct sigaction action{};
  action.sa_handler = note_signal;
  action.sa_flags = flags;
  sigaction(number, &action, nullptr);
}

bool is_ignored(int number) {
  struct sigaction action{};
  sigaction(number, nullptr, &action);
  return action.sa_handler == SIG_IGN;
}

}  // namespace

void catch_signals() {
  // SA_RESETHAND lets a second signal end the process.
  install_handler(SIGINT, SA_RESETHAND);
  install_handler(SIGTERM, SA_RESETHAND);
  // Not so for SIGHUP, as a closing terminal and its shell each send one. Under nohup it stays ignored.
  if (!is_ignored(SIGHUP)) install_handler(SIGHUP, 0);
  for (const int number : kRareSignals) {
    if (!is_ignored(number)) install_handler(number, SA_RESETHAND);
  }

  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // If SIGCHLD were inherited as ignored, children would leave no exit code.
  std::signal(SIGCHLD, SIG_DFL);
}

sigset_t signals_to_restore() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : kSignalsToRestore) sigaddset(&signals, number);
  return signals;
}

void restore_default_signals() {
  for (const int number : kSignalsToRestore) std::signal(number, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
}

void raise_rare_signal() {
  if (received_rare_signal != 0) std::raise(received_rare_signal);
}

bool interrupted() { return received_signal != 0 || is_out_of_time(); }

void throw_if_interrupted() {
  if (received_signal == SIGINT) throw Error(ErrorKind::interrupted, "interrupted");
  if (received_signal == SIGHUP) throw Error(ErrorKind::hung_up, "the terminal was closed");
  if (received_signal == SIGTERM)
    throw Error(ErrorKind::terminated, received_rare_signal == 0 ? "stopped by SIGTERM" : "stopped by a signal");
  throw_if_out_of_time();
}

void forget_interruption() { received_signal = 0; }

bool is_signal(const Error& error) {
  const auto kind = error.kind();
  return kind == ErrorKind::interrupted || kind == ErrorKind::hung_up || kind == ErrorKind::terminated;
}

}  // namespace train
