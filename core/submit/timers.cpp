#include "core/submit/timers.hpp"

#include <fmt/format.h>

namespace train {

Countdown::Countdown(const Clock& clock, std::optional<Seconds> limit) {
  if (limit) deadline_ = Deadline(clock, *limit);
}

bool Countdown::expired() const { return deadline_ && deadline_->passed(); }

void OutageTimer::start_with_warning(const Error& error, Reporter& reporter) {
  if (deadline_) return;
  reporter.warn(fmt::format("{}; retrying for up to {}", error.what(), format_duration(kLimit)));
  deadline_ = Deadline(clock_, kLimit);
}

void OutageTimer::stop() { deadline_.reset(); }

bool OutageTimer::expired() const { return deadline_ && deadline_->passed(); }

void StuckTimer::update(const JobStatus& job) {
  is_stuck_ = is_waiting(job.state) && job.stuck;
  if (!is_stuck_) {
    const bool has_recovered = !is_waiting(job.state) || recovery_.passed();
    if (has_recovered) deadline_.reset();
    return;
  }

  if (limit_ && !deadline_) deadline_ = Deadline(clock_, *limit_);
  recovery_ = Deadline(clock_, kRecoveryTime);
}

bool StuckTimer::expired() const { return is_stuck_ && deadline_ && deadline_->passed(); }

}  // namespace train
