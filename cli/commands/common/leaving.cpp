#include "cli/commands/common/leaving.hpp"

#include <fmt/format.h>

#include <new>

#include "cli/commands/common/connection.hpp"
#include "cli/commands/common/gcloud_output.hpp"
#include "core/os/signals.hpp"
#include "core/os/time_limit.hpp"
#include "core/submit/follow.hpp"

namespace train::cli {
namespace {

// Enough for a controller that is slow to fail a job, and about what a CI runner allows between SIGTERM and SIGKILL.
constexpr Seconds kTimeToCancel{10};
// How long a job may take to show up after a request that was cut off.
constexpr Seconds kTimeToAppear{1};
constexpr Milliseconds kPauseBetweenLooks{250};
// Together with the wait's own last look, this stays within two seconds of --timeout.
constexpr Milliseconds kTimeForSignOfLife{800};
constexpr Milliseconds kLongestSilence{1500};

// Whether the command was stopped from outside, with nothing wrong with the job or the service.
bool is_interruption(const Error& cause) { return is_signal(cause) || cause.kind() == ErrorKind::timed_out; }

// Whether the service may still be working on the last request.
bool left_request_open(const Error& cause) { return is_interruption(cause) || cause.kind() == ErrorKind::unavailable; }

class JobLeaver {
 public:
  JobLeaver(const Invocation& invocation, Session& session, const LeftJob& job, const Error& cause)
      : invocation_(invocation), session_(session), clock_(session.context().clock), job_(job), cause_(cause) {}

  // Each of these two returns the hint, which may be empty.
  std::string leave_running() {
    if (job_.stage == LeftJob::Stage::seen) return "the job is still running: " + next_steps();
    if (job_.stage == LeftJob::Stage::named) {
      const bool awaits_existing_job = !job_.digest && is_interruption(cause_);
      return awaits_existing_job ? "if the job is still running, " + next_steps() : "";
    }
    return left_request_open(cause_) || outlives_failed_submit() ? perhaps_created() : "";
  }

  std::string cancel() {
    // Nothing was sent, and an equal job that an earlier submit made is none of this failure's business.
    const bool failed_before_sending = job_.stage == LeftJob::Stage::named && job_.digest && !is_interruption(cause_);
    if (failed_before_sending) return "";

    std::optional<JobStatus> cancelled;
    try {
      if (cause_.kind() == ErrorKind::timed_out) require_sign_of_life();
      cancelled = cancel_in_time();
    } catch (const std::exception&) {
      return describe_failed_cancel(current_error());
    }

    if (!cancelled) return may_still_appear_ ? perhaps_created() : "";
    if (invocation_.dialect.runs_in_foreground) await_stop(*cancelled);
    return fmt::format("job {} is cancelled", job_.name);
  }

 private:
  // A slow service gets its time to cancel. One that says nothing at all must not keep the command past --timeout.
  void require_sign_of_life() {
    const TimeLimit limit(clock_, kTimeForSignOfLife);
    try {
      look_up_job(session_.service(), job_.name);
    } catch (const Error& error) {
      const bool is_silent = session_.context().http.time_without_reply() >= kLongestSilence;
      if (error.kind() == ErrorKind::timed_out && is_silent) {
        throw Error(ErrorKind::unavailable, "the service does not answer");
      }
    }
  }

  // Nothing if there is no job to cancel.
  std::optional<JobStatus> cancel_in_time() {
    const TimeLimit limit(clock_, kTimeToCancel);
    while (true) {
      try {
        auto job = find_job_to_cancel();
        if (job) session_.service().cancel(*job, "");
        return job;
      } catch (const Error& error) {
        // One event may bring several signals, as when a terminal and its shell each send SIGHUP.
        if (!is_signal(error)) throw;
        forget_interruption();
      }
    }
  }

  std::optional<JobStatus> find_job_to_cancel() {
    const Deadline deadline(clock_, kTimeToAppear);
    while (true) {
      auto job = look_up_job(session_.service(), job_.name);
      may_still_appear_ = !job && job_.stage == LeftJob::Stage::sent && left_request_open(cause_);
      if (job && is_ours_and_unfinished(*job)) return job;
      if (!may_still_appear_ || deadline.passed()) return std::nullopt;
      clock_.sleep(kPauseBetweenLooks);
    }
  }

  [[nodiscard]] bool is_ours_and_unfinished(const JobStatus& job) const {
    return !has_ended(job.state) && (!job_.digest || job.identity.digest == *job_.digest);
  }

  // A submit takes several requests, and the one that failed need not have been the first.
  bool outlives_failed_submit() {
    const TimeLimit limit(clock_, time_for(kTimeToCancel));
    try {
      const auto job = session_.service().status(job_.name);
      return job && is_ours_and_unfinished(*job);
    } catch (const std::exception&) {
      return true;
    }
  }

  // The job's processes belong to the user's shell, so they should be gone when it prompts again.
  void await_stop(const JobStatus& job) {
    const auto limit = TimeLimit::at_least(kTimeToCancel);
    try {
      await_end(session_.service(), job, clock_);
    } catch (const Error& error) {
      invocation_.terminal.debug(error.what());
    }
  }

  [[nodiscard]] std::string describe_failed_cancel(const Error& failure) const {
    const auto reason = failure.kind() == ErrorKind::timed_out
                            ? "the service did not confirm it within " + format_duration(kTimeToCancel)
                            : failure.what();
    return fmt::format("job {} may still be running, because it could not be cancelled: {}\nstop it with `{}`",
                       job_.name, reason, command_for(invocation_, "cancel", job_.name));
  }

  [[nodiscard]] std::string perhaps_created() const {
    return fmt::format("job {} may have been created, and may be running: {}", job_.name, next_steps());
  }

  [[nodiscard]] std::string next_steps() const {
    const auto* stop_command = supports(session_.info().capabilities, Feature::cancel) ? "cancel" : "delete";
    return fmt::format("follow it with `{}`, or stop it with `{}`", command_for(invocation_, "wait", job_.name),
                       command_for(invocation_, stop_command, job_.name));
  }

  const Invocation& invocation_;
  Session& session_;
  Clock& clock_;
  const LeftJob& job_;
  const Error& cause_;
  bool may_still_appear_ = false;
};

}  // namespace

Error current_error() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return {ErrorKind::io, "out of memory"};
  } catch (const std::exception& error) {
    return {ErrorKind::bug, std::string("a bug in train: ") + error.what(), "please report it, with the command line"};
  }
}

Error leave_job(const Invocation& invocation, Session& session, const LeftJob& job, bool cancels, const Error& cause) {
  // The job was deleted.
  if (cause.kind() == ErrorKind::job_cancelled) return cause;

  // Otherwise a signal would also abort the requests below, and a reader that has stopped could hold them up.
  forget_interruption();
  invocation.terminal.hold_messages();

  JobLeaver leaver(invocation, session, job, cause);
  const auto outcome = cancels ? leaver.cancel() : leaver.leave_running();
  if (outcome.empty()) return cause;
  return {cause.kind(), cause.what(), cause.hint().empty() ? outcome : cause.hint() + "\n" + outcome};
}

}  // namespace train::cli
