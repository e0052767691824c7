#pragma once

#include <optional>
#include <string_view>

#include "core/base/clock.hpp"

// The one deadline that ends every blocking call. Like a signal, it applies to the whole process.
namespace train {

// Once it has passed, throw_if_interrupted throws ErrorKind::timed_out at every call, and the main thread's blocking
// system calls fail with EINTR. A forked child does not inherit it.
//
// While it lives, it takes the place of any earlier limit. Make one only while no other thread runs.
class TimeLimit {
 public:
  // No `duration` means no limit. `clock` must outlive this.
  TimeLimit(const Clock& clock, std::optional<Milliseconds> duration);
  // For a last step: extends the present limit so that `duration` is left. Does nothing if there is none.
  [[nodiscard]] static TimeLimit at_least(Milliseconds duration);

  TimeLimit(const TimeLimit&) = delete;
  TimeLimit& operator=(const TimeLimit&) = delete;
  ~TimeLimit();

 private:
  TimeLimit() = default;
  friend std::optional<Milliseconds> time_left();

  // Null for one that does nothing.
  const Clock* clock_ = nullptr;
  std::optional<Deadline> deadline_;
  const TimeLimit* replaced_ = nullptr;
};

// The duration of a limit for --timeout, which never extends the present limit.
// It is at least a second, so that `--timeout 0` still gets one answer from the service.
std::optional<Milliseconds> time_for(std::optional<Seconds> timeout);

// Nothing if there is no limit.
std::optional<Milliseconds> time_left();
bool is_out_of_time();
// `awaited` names the server or program that was too slow, and may be empty.
void throw_if_out_of_time(std::string_view awaited = {});

}  // namespace train
