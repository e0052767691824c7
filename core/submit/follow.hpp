#pragma once

#include <memory>
#include <optional>

#include "core/backend/context.hpp"
#include "core/backend/job_service.hpp"
#include "core/base/error.hpp"
#include "core/base/reporter.hpp"

namespace train {

// How long each of a command's last writes may wait for its reader, once its time is up.
constexpr Milliseconds kTimeForLastWords{200};

// Time ran out before the job had ended.
class WaitTimedOut : public Error {
 public:
  WaitTimedOut(const JobStatus& job, std::optional<Seconds> timeout);

  // As it was last seen.
  [[nodiscard]] const JobStatus& job() const { return *job_; }

 private:
  // Shared, because copying an exception must not throw.
  std::shared_ptr<const JobStatus> job_;
};

struct FollowOptions {
  // How long to follow the job. When it expires, the job keeps running. A TimeLimit that is running is not extended.
  std::optional<Seconds> timeout;
  // How long a job may be stuck (see JobStatus::stuck) before it is stopped. Nothing: never stop it.
  std::optional<Seconds> stuck_timeout;
  // The same for any other wait before the start.
  std::optional<Seconds> queue_timeout;
  bool can_cancel = true;
  // Null for no logs.
  LogSink* sink = nullptr;
  LogQuery query;
  // Whether a running job's unreadable log ends the wait. Otherwise, and once the job has ended, it is a warning.
  bool needs_logs = false;
};

// Reports the job's progress until it has ended. Keeps trying through a service outage of a few minutes.
// A job that has ended is returned however its log fared, with a warning if that is incomplete.
JobStatus follow(JobService& service, const JobStatus& job, const FollowOptions& options, Context& context);

// Waits, without reporting, until the job has ended or is gone.
void await_end(JobService& service, const JobStatus& job, const Clock& clock, std::optional<Seconds> timeout = {});

// The job's status, if the service gives it within a moment. It is asked even after the TimeLimit has passed.
std::optional<JobStatus> look_once_more(JobService& service, const JobStatus& job, const Clock& clock);

// Throws for a job that failed or was cancelled. With `show_lines`, first reports the failed replica's last lines.
void require_success(JobService& service, const JobStatus& job, bool show_lines, Context& context);

// Reports the last lines of the replica that failed first, if they can be read within a few seconds.
void report_last_lines(JobService& service, const JobStatus& job, Context& context);

}  // namespace train
