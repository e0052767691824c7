#include "cli/commands/common/waiting.hpp"

#include <fmt/format.h>

#include "cli/commands/common/connection.hpp"
#include "cli/commands/common/leaving.hpp"
#include "cli/commands/common/log_flags.hpp"
#include "cli/commands/common/steering.hpp"
#include "cli/flags/common_flags.hpp"
#include "cli/output/job_view.hpp"
#include "core/base/number.hpp"
#include "core/launcher/exit_code.hpp"
#include "core/os/signals.hpp"
#include "core/os/time_limit.hpp"

namespace train::cli {
namespace {

constexpr Seconds kDefaultStuckTimeout{120};

// A reader that has stopped must not take the place of the job's result.
void finish_printing(LogPrinter& printer) {
  const auto limit = TimeLimit::at_least(kTimeForLastWords);
  try {
    printer.finish();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::timed_out) throw;
  }
}

JobStatus follow_to_end(Invocation& invocation, Session& session, const JobStatus& job, const WaitOptions& options) {
  auto printer = make_log_printer(invocation, invocation.log_stream, job.replicas.size() != 1);
  auto follow_options = options.follow;
  const bool logs_go_nowhere = invocation.log_stream == Stream::out && invocation.terminal.has_no_stdout();
  if (options.stream_logs && !logs_go_nowhere) follow_options.sink = &printer;
  follow_options.query.gap_advice = gap_advice(invocation, job, /*is_following=*/true);
  searches_of(session).steer_with(options.steerer.get());
  auto ended = follow(session.service(), job, follow_options, session.context());
  finish_printing(printer);
  return ended;
}

// An error of the search's own would end the next process too.
void hand_over_steering(Invocation& invocation, Session& session, const JobStatus& job, const WaitOptions& options,
                        const Error& cause) {
  const bool is_wait_at_fault =
      is_signal(cause) || cause.kind() == ErrorKind::timed_out || cause.kind() == ErrorKind::closed_pipe;
  if (options.steerer && is_wait_at_fault && !options.cancel_on_exit)
    steer_in_background(invocation, session, options.steerer->planner(), job);
}

bool needs_last_lines(const JobStatus& job, const WaitOptions& options) {
  const auto* failed = first_failure(job);
  if (!failed) return false;
  const bool was_streamed = options.stream_logs && options.follow.query.selects(failed->replica.name());
  if (!was_streamed) return true;

  // A crash scrolls by among the other replicas' lines. A failed install comes before there are any.
  return job.replicas.size() > 1 && failed->exit_code != kLauncherExitCode;
}

// A script that gave up waiting still gets to read how far the job has come.
void print_unfinished_job(Invocation& invocation, Session& session, JobStatus job, bool may_have_changed,
                          const Format& format) {
  if (may_have_changed) {
    const auto current = look_once_more(session.service(), job, session.context().clock);
    if (current) job = *current;
  }
  const auto limit = TimeLimit::at_least(kTimeForLastWords);
  try {
    print_outcome(invocation, job, format);
  } catch (const Error& error) {
    // The timeout still decides the exit code.
    if (error.kind() == ErrorKind::io) invocation.terminal.warn(error.what());
  }
}

void report_search(const Invocation& invocation, const JobStatus& job, const SearchStatus& search) {
  const auto* best = search.best();
  if (best && best->result) {
    invocation.terminal.note(fmt::format("the best {} is {}, of trial {}: {}", search.spec.metric,
                                         format_rounded(best->result->value), best->id,
                                         search.describe_parameters(*best)));
    if (search.earlier_best && search.spec.is_better(*search.earlier_best, best->result->value)) {
      invocation.terminal.note(fmt::format("search {}, which this one resumed, did better: {}", search.spec.resumes,
                                           format_rounded(*search.earlier_best)));
    }
  }
  invocation.terminal.note(fmt::format("`{}` lists the trials", command_for(invocation, "trials", job.name)));
}

void print_ended_job(Invocation& invocation, const JobStatus& job, const WaitOptions& options, const Format& format) {
  auto& terminal = invocation.terminal;
  if (job.state == State::succeeded) terminal.note(fmt::format("job {} succeeded", job.name));
  if (job.search) report_search(invocation, job, *job.search);
  if (job.state == State::failed && options.stream_logs) {
    // Nothing may come between a streamed traceback and the error.
    terminal.print_after_error(format_job(job, invocation.backend, format));
    return;
  }

  try {
    print_outcome(invocation, job, format);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::timed_out) throw;
    const auto limit = TimeLimit::at_least(kTimeForLastWords);
    terminal.warn(fmt::format("{}; the job's record was not printed in full", error.what()));
  }
}

}  // namespace

const Flag kWait =
    toggle_flag(kWaitingGroup, "wait", "Wait until the job has ended; submit then exits with its result").everyday();
const Flag kStreamLogs = toggle_flag(kWaitingGroup, "stream-logs", "Wait, and print the logs to stderr").everyday();
const Flag kTimeout =
    text_flag(kWaitingGroup, "timeout", "DURATION", "Stop waiting after this long, with exit code 124");
const Flag kStartTimeout = text_flag(kWaitingGroup, "start-timeout", "DURATION",
                                     "Stop a job that has not started by then (default: 2m, and only if it is stuck)");
const Flag kCancelOnExit =
    toggle_flag(kWaitingGroup, "cancel-on-exit", "Cancel the job if the wait ends early, for any reason");

Error cannot_cancel(const BackendInfo& backend, const std::string& consequence) {
  return usage_error(fmt::format("backend {} cannot cancel a job{}", backend.name, consequence),
                     capability(backend.capabilities, Feature::cancel).remark);
}

std::optional<Seconds> start_timeout(Invocation& invocation) {
  const auto timeout = invocation.flags.parsed(kTimeout, parse_duration);
  if (timeout) invocation.time_limit.emplace(invocation.context().clock, time_for(timeout));
  return timeout;
}

WaitOptions read_wait_options(Invocation& invocation) {
  const auto& flags = invocation.flags;
  const auto& backend = chosen_backend(invocation).info();
  const auto time_to_start = flags.parsed(kStartTimeout, parse_duration);
  WaitOptions options{.follow = {.timeout = flags.parsed(kTimeout, parse_duration),
                                 .stuck_timeout = time_to_start.value_or(kDefaultStuckTimeout),
                                 .queue_timeout = time_to_start,
                                 .can_cancel = supports(backend.capabilities, Feature::cancel),
                                 .query = read_log_query(invocation)},
                      .stream_logs = flags.is_on(kStreamLogs),
                      .cancel_on_exit = flags.is_on(kCancelOnExit)};

  if (options.follow.can_cancel) return options;
  if (options.cancel_on_exit) throw cannot_cancel(backend, ", as --cancel-on-exit would");
  if (time_to_start) throw cannot_cancel(backend, ", as --start-timeout would");
  return options;
}

void wait_for_job(Invocation& invocation, Session& session, const JobStatus& job, const WaitOptions& options,
                  const Format& format) {
  const LeftJob left{.name = job.name, .digest = job.identity.digest};
  JobStatus ended;
  try {
    ended = follow_to_end(invocation, session, job, options);
  } catch (const WaitTimedOut& timeout) {
    const auto outcome = leave_job(invocation, session, left, options.cancel_on_exit, timeout);
    hand_over_steering(invocation, session, job, options, outcome);
    print_unfinished_job(invocation, session, timeout.job(), options.cancel_on_exit, format);
    throw Error(outcome);
  } catch (const std::exception&) {
    if (has_ended(job.state)) throw;
    const auto outcome = leave_job(invocation, session, left, options.cancel_on_exit, current_error());
    hand_over_steering(invocation, session, job, options, outcome);
    throw Error(outcome);
  }

  const auto limit = TimeLimit::at_least(kTimeForLastWords);
  print_ended_job(invocation, ended, options, format);
  require_success(session.service(), ended, needs_last_lines(ended, options), session.context());
}

void print_outcome(const Invocation& invocation, const JobStatus& job, const Format& format) {
  if (!invocation.terminal.has_no_stdout()) print_job(invocation, job, format);
}

}  // namespace train::cli
