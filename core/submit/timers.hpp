#pragma once

#include <optional>

#include "core/backend/status.hpp"
#include "core/base/clock.hpp"
#include "core/base/error.hpp"
#include "core/base/reporter.hpp"

// The limits that apply while a job is followed. Each clock must outlive its timer.
namespace train {

// Counts down from its construction. With no limit, it never expires.
class Countdown {
 public:
  Countdown(const Clock& clock, std::optional<Seconds> limit);

  [[nodiscard]] bool expired() const;

 private:
  std::optional<Deadline> deadline_;
};

// Measures how long the service has been unavailable without a break.
class OutageTimer {
 public:
  static constexpr Seconds kLimit{300};

  explicit OutageTimer(const Clock& clock) : clock_(clock) {}

  // Starts it unless it is running, and then tells the user of the `error` that began the outage.
  void start_with_warning(const Error& error, Reporter& reporter);
  void stop();
  [[nodiscard]] bool expired() const;

 private:
  const Clock& clock_;
  std::optional<Deadline> deadline_;
};

// Measures how long a waiting job has been stuck. With no limit, it never expires.
class StuckTimer {
 public:
  // An image pull that fails again and again looks healthy between its attempts, which must not restart the timer.
  // So a job has recovered only when it has not been stuck for this long.
  static constexpr Seconds kRecoveryTime{30};

  StuckTimer(const Clock& clock, std::optional<Seconds> limit) : clock_(clock), limit_(limit) {}

  // Call it with every status of the job.
  void update(const JobStatus& job);
  // Only while the job is stuck, and never between two attempts.
  [[nodiscard]] bool expired() const;

 private:
  const Clock& clock_;
  std::optional<Seconds> limit_;
  bool is_stuck_ = false;
  std::optional<Deadline> deadline_;
  Deadline recovery_;
};

}  // namespace train
