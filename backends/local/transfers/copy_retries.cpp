#include "backends/local/transfers/copy_retries.hpp"

namespace train::local {

void CopyRetries::run(const std::function<void()>& copy, const std::function<void(const Error&)>& before_retry) {
  constexpr int kMaxOtherFailures = 3;
  constexpr Milliseconds kPauseInOutage{2000};
  constexpr Milliseconds kOtherPause{300};
  int other_failures = 0;
  Deadline end_of_retries;

  while (true) {
    try {
      copy();
      return;
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::unavailable) {
        ++other_failures;
        if (other_failures == kMaxOtherFailures) throw;
        clock_.sleep(kOtherPause);
        continue;
      }

      if (!is_in_outage_) end_of_retries = Deadline(clock_, retry_time_);
      is_in_outage_ = true;
      if (end_of_retries.passed()) throw;
      before_retry(error);
      clock_.sleep(kPauseInOutage);
    }
  }
}

}  // namespace train::local
