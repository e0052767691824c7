#pragma once

#include <string>

#include "cli/commands/common/invocation.hpp"
#include "cli/output/format.hpp"
#include "core/submit/follow.hpp"
#include "core/submit/session.hpp"

// Waiting for a job, for `submit` and `wait`.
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
};

// Call it before anything is sent, so that a bad flag leaves no job behind.
WaitOptions read_wait_options(Invocation& invocation);

// Prints the ended job, and throws unless it succeeded.
void wait_for_job(Invocation& invocation, Session& session, const JobStatus& job, const WaitOptions& options,
                  const Format& format);

// If `cause` is a signal, a timeout or a closed pipe, cancels the job or else says that it is still running.
// Returns the error that the command ends with.
[[nodiscard]] Error abandon_job(const Invocation& invocation, Session& session, const WaitOptions& options,
                                const Error& cause, const std::string& job_name, const Identity& identity);

// The error for a backend that cannot cancel jobs. `consequence` ends its sentence, and may be empty.
[[nodiscard]] Error cannot_cancel(const BackendInfo& backend, const std::string& consequence = {});

}  // namespace train::cli
