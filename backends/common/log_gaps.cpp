#include "backends/common/log_gaps.hpp"

#include <fmt/format.h>

namespace train {

void report_log_gap(Reporter& reporter, const Strings& replicas, std::string_view cause) {
  if (replicas.empty()) return;
  reporter.warn(fmt::format("part of the log of {} may be missing: {}", join_first(replicas, /*max_named=*/3), cause));
}

NotFoundRetries::NotFoundRetries(Clock& clock, const LogQuery& query)
    : clock_(clock), limit_(query.tail ? Seconds(3) : Seconds(30)) {}

bool NotFoundRetries::wait() {
  constexpr Seconds kPause{1};
  if (!deadline_) deadline_ = Deadline(clock_, limit_);
  if (deadline_->passed()) return false;
  clock_.sleep(kPause);
  return true;
}

}  // namespace train
