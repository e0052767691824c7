#include "core/os/time_limit.hpp"

#include <pthread.h>
#include <sys/time.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <mutex>
#include <string>

#include "core/base/error.hpp"

namespace train {
namespace {

std::atomic<const TimeLimit*> present_limit = nullptr;

// Handling SIGALRM at all makes it interrupt a system call.
extern "C" void interrupt_system_call(int) {}

extern "C" void drop_limit_in_child() { present_limit = nullptr; }

void prepare_alarms() {
  struct sigaction action{};
  action.sa_handler = interrupt_system_call;
  sigaction(SIGALRM, &action, nullptr);

  // The parent may have left it blocked.
  sigset_t alarm_signal;
  sigemptyset(&alarm_signal);
  sigaddset(&alarm_signal, SIGALRM);
  pthread_sigmask(SIG_UNBLOCK, &alarm_signal, nullptr);

  pthread_atfork(nullptr, nullptr, drop_limit_in_child);
}

timeval to_timeval(Milliseconds duration) {
  const auto seconds = std::chrono::floor<Seconds>(duration);
  const std::chrono::microseconds rest = duration - seconds;
  return {.tv_sec = static_cast<time_t>(seconds.count()), .tv_usec = static_cast<suseconds_t>(rest.count())};
}

void set_alarm(std::optional<Milliseconds> delay) {
  // It repeats, because a call may start to block just after an alarm.
  constexpr Milliseconds kInterval{100};
  static std::once_flag prepared;
  std::call_once(prepared, prepare_alarms);

  itimerval timer{};
  if (delay) {
    // A delay of zero would turn the timer off.
    timer.it_value = to_timeval(std::max(*delay, Milliseconds(1)));
    timer.it_interval = to_timeval(kInterval);
  }
  setitimer(ITIMER_REAL, &timer, nullptr);
}

}  // namespace

TimeLimit::TimeLimit(const Clock& clock, std::optional<Milliseconds> duration) : replaced_(present_limit) {
  if (!duration && !replaced_) return;
  clock_ = &clock;
  if (duration) deadline_ = Deadline(clock, *duration);
  present_limit = this;
  set_alarm(duration);
}

TimeLimit TimeLimit::at_least(Milliseconds duration) {
  const auto left = time_left();
  if (!left) return {};
  return {*present_limit.load()->clock_, std::max(*left, duration)};
}

TimeLimit::~TimeLimit() {
  if (!clock_) return;
  present_limit = replaced_;
  set_alarm(time_left());
}

std::optional<Milliseconds> time_for(std::optional<Seconds> timeout) {
  constexpr Seconds kShortest{1};
  const auto left = time_left();
  if (!timeout) return left;

  const Milliseconds own = std::max(*timeout, kShortest);
  return std::min(own, left.value_or(own));
}

std::optional<Milliseconds> time_left() {
  const auto* limit = present_limit.load();
  if (!limit || !limit->deadline_) return std::nullopt;
  return limit->deadline_->left();
}

bool is_out_of_time() { return time_left() == Milliseconds(0); }

void throw_if_out_of_time(std::string_view awaited) {
  if (!is_out_of_time()) return;
  std::string message = "--timeout expired";
  if (!awaited.empty()) message += " while waiting for " + std::string(awaited);
  throw Error(ErrorKind::timed_out, message);
}

}  // namespace train
