#pragma once

#include <functional>

#include "core/base/clock.hpp"
#include "core/base/error.hpp"

namespace train::local {

// Repeats a copy that cannot be left for later. This outlasts an outage, which the HTTP client's own retries do not.
class CopyRetries {
 public:
  // `clock` must outlive this.
  CopyRetries(Clock& clock, Seconds retry_time) : clock_(clock), retry_time_(retry_time) {}

  // Throws the last error once the store has been away for the retry time. Any other error is unlikely to heal, and
  // gets three attempts.
  void run(const std::function<void()>& copy, const std::function<void(const Error&)>& before_retry);
  // For a copy that gets further each time: the next failure is that of a new outage.
  void note_progress() { is_in_outage_ = false; }

 private:
  Clock& clock_;
  Seconds retry_time_;
  bool is_in_outage_ = false;
};

}  // namespace train::local
