#pragma once

#include <chrono>

#include "core/base/time.hpp"

namespace train {

// The source of time for everything that waits, retries or expires. Tests use one that moves only when slept on.
class Clock {
 public:
  using Instant = std::chrono::steady_clock::time_point;

  virtual ~Clock() = default;

  // The wall clock, for timestamps and expiry dates.
  [[nodiscard]] virtual Time now() const = 0;
  // For measuring durations: it does not jump when the wall clock is set.
  [[nodiscard]] virtual Instant steady_now() const = 0;
  // Throws if a signal interrupts the command.
  virtual void sleep(Milliseconds duration) = 0;
};

// A moment in the future that a change of the wall clock does not move.
class Deadline {
 public:
  // One that has already passed.
  Deadline() = default;
  // `clock` must outlive this.
  Deadline(const Clock& clock, Milliseconds from_now);

  [[nodiscard]] bool passed() const;
  // Never negative.
  [[nodiscard]] Milliseconds left() const;

 private:
  const Clock* clock_ = nullptr;
  Clock::Instant end_;
};

}  // namespace train
