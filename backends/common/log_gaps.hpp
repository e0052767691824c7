#pragma once

#include <optional>
#include <string_view>

#include "core/backend/logs.hpp"
#include "core/backend/status.hpp"
#include "core/base/clock.hpp"
#include "core/base/reporter.hpp"

// For the readers of services that are polled for their logs.
namespace train {

// Warns that part of the log of these replicas may be missing. Does nothing if there are none.
void report_log_gap(Reporter& reporter, const Strings& replicas, std::string_view cause);

// The pauses between requests for the log of an ended job that is not found, which may be only for a moment.
class NotFoundRetries {
 public:
  // `clock` must outlive this. A tail is also read to explain a failure, and so gets less time.
  NotFoundRetries(Clock& clock, const LogQuery& query);

  // Pauses and returns true, until the time is up. All of a job's logs share that time.
  bool wait();

 private:
  Clock& clock_;
  Seconds limit_;
  std::optional<Deadline> deadline_;
};

}  // namespace train
