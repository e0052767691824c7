#pragma once

#include <memory>
#include <string>

#include "cli/commands/common/invocation.hpp"
#include "cli/output/format.hpp"
#include "core/submit/follow.hpp"
#include "core/submit/session.hpp"

// Waiting for a job, for `submit` and `wait`.
namespace train {
class Steerer;
}

namespace train::cli {

extern const Flag kWait;
extern const Flag kStreamLogs;
extern const Flag kTimeout;
extern const Flag kStartTimeout;
extern const Flag kCancelOnExit;

// The default --format once a job has ended.
constexpr std::string_view kEndedJobFormat = "yaml(jobId,state,startTime,endTime)";

struct WaitOptions {
  FollowOptions follow;
  bool stream_logs = false;
  bool cancel_on_exit = false;
  // For a search that the wait is to steer. If the wait is interrupted, a process in the background takes over.
  std::shared_ptr<Steerer> steerer;
};

// From here on, --timeout ends whatever the command waits for. Returns its value.
std::optional<Seconds> start_timeout(Invocation& invocation);

// Call it before anything is sent, so that a bad flag leaves no job behind.
WaitOptions read_wait_options(Invocation& invocation);

// Prints the ended job, and throws unless it succeeded. If the wait ends first, it calls leave_job.
void wait_for_job(Invocation& invocation, Session& session, const JobStatus& job, const WaitOptions& options,
                  const Format& format);

// Prints the job that a command has acted on, unless stdout is closed: its exit code then says all that was asked for.
void print_outcome(const Invocation& invocation, const JobStatus& job, const Format& format);

// The error for a backend that cannot cancel jobs. `consequence` ends its sentence, and may be empty.
[[nodiscard]] Error cannot_cancel(const BackendInfo& backend, const std::string& consequence = {});

}  // namespace train::cli
