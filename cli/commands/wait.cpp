#include <fmt/format.h>

#include "cli/commands/commands.hpp"
#include "cli/commands/common/connection.hpp"
#include "cli/commands/common/leaving.hpp"
#include "cli/commands/common/log_flags.hpp"
#include "cli/commands/common/selection.hpp"
#include "cli/commands/common/steering.hpp"
#include "cli/commands/common/waiting.hpp"
#include "cli/job/job_flags.hpp"
#include "core/os/time_limit.hpp"
#include "core/submit/follow_many.hpp"

namespace train::cli {
namespace {

JobStatus require_awaited_job(const Invocation& invocation, Session& session, const WaitOptions& options) {
  const auto& name = invocation.operands[0];
  try {
    return require_job(invocation, session, name);
  } catch (const std::exception&) {
    const auto cause = current_error();
    if (cause.kind() == ErrorKind::usage) throw;
    throw leave_job(invocation, session, {.name = name, .stage = LeftJob::Stage::named}, options.cancel_on_exit, cause);
  }
}

void refuse_log_flags(const Invocation& invocation) {
  for (const auto* flag : {&kStreamLogs, &kReplica, &kTail, &kTimestamps, &kPrefix}) {
    if (!invocation.command_line.has(*flag)) continue;
    throw usage_error(fmt::format("{} is for a wait for one job", flag->spelling()),
                      "leave it out, and read a job's log with `train logs NAME --follow`");
  }
}

// Adds each job as it is found, so that those are known if a later one is missing.
void find_awaited_jobs(Invocation& invocation, Session& session, std::vector<JobStatus>& jobs) {
  jobs = matching_jobs(invocation, session);
  for (const auto& name : named_jobs(invocation)) jobs.push_back(require_job(invocation, session, name));
  if (jobs.empty()) {
    throw Error(ErrorKind::rejected, "no job matches, so there is none to wait for",
                fmt::format("run `{}` to see all jobs", command_for(invocation, "list", "")));
  }
}

// `cause`, with a hint that says what has become of the jobs that had not ended.
Error leave_jobs(const Invocation& invocation, Session& session, const std::vector<JobStatus>& jobs, bool cancels,
                 Error cause) {
  Strings running;
  for (const auto& job : jobs) {
    if (has_ended(job.state)) continue;
    running.push_back(job.name);
    if (cancels) cause = leave_job(invocation, session, {.name = job.name, .digest = job.identity.digest}, true, cause);
  }
  if (cancels && cause.kind() != ErrorKind::usage) {
    // Those that had not been looked up yet.
    const auto names = named_jobs(invocation);
    for (auto index = jobs.size(); index < names.size(); ++index) {
      cause = leave_job(invocation, session, {.name = names[index], .stage = LeftJob::Stage::named}, true, cause);
    }
  }
  if (cancels || running.empty() || !cause.hint().empty()) return cause;
  return {cause.kind(), cause.what(), "still running: " + join_first(running)};
}

// Each on a session of its own, since each search brings its own settings.
void see_that_searches_are_steered(const Invocation& invocation, const std::vector<JobStatus>& jobs) {
  for (const auto& listed : jobs) {
    if (!listed.search || !is_active(listed.state)) continue;
    auto own = invocation.with_same_destination();
    auto session = open_session(*own);
    const auto job = require_job(*own, session, listed.name);
    const auto search = searches_of(session).search_of(job);
    if (!search || read_heartbeats(search->notes(), session.context().clock.now()).is_alive) continue;
    const auto planner = adopt_search(*own, session, job);
    if (planner) steer_in_background(*own, session, *planner, require_job(*own, session, job.name));
  }
}

void wait_for_many(Invocation& invocation) {
  refuse_log_flags(invocation);
  const auto format = job_format(invocation, "table(name,state,reason)");
  const auto options = read_wait_options(invocation);
  start_timeout(invocation);
  auto session = open_session(invocation);

  std::vector<JobStatus> jobs;
  try {
    find_awaited_jobs(invocation, session, jobs);
    see_that_searches_are_steered(invocation, jobs);
    follow_many(session.service(), jobs, options.follow, session.context());
  } catch (const std::exception&) {
    const auto outcome = leave_jobs(invocation, session, jobs, options.cancel_on_exit, current_error());
    const auto limit = TimeLimit::at_least(kTimeForLastWords);
    if (outcome.kind() == ErrorKind::timed_out && !options.cancel_on_exit) print_jobs(invocation, jobs, format);
    throw Error(outcome);
  }

  const auto limit = TimeLimit::at_least(kTimeForLastWords);
  print_jobs(invocation, jobs, format);
  require_all_succeeded(jobs);
}

void run_wait(Invocation& invocation) {
  if (!names_one_job(invocation)) {
    wait_for_many(invocation);
    return;
  }

  const auto format = job_format(invocation, kEndedJobFormat);
  auto options = read_wait_options(invocation);
  start_timeout(invocation);
  auto session = open_session(invocation);
  auto job = require_awaited_job(invocation, session, options);
  if (searches_of(session).search_of(job) && is_active(job.state)) {
    if (auto planner = adopt_search(invocation, session, job)) {
      options.steerer = std::make_shared<Steerer>(session, std::move(*planner), SteererKind::waiting_command);
    }
    job = require_awaited_job(invocation, session, options);
  }
  wait_for_job(invocation, session, job, options, format);
}

constexpr std::string_view kWaitExamples = R"(
# Give up after two hours, and cancel the job too
train wait od_01 --timeout 2h --cancel-on-exit
# Several jobs at once
train wait lr1 lr2 lr3)";

}  // namespace

Command wait_command() {
  return {.name = "wait",
          .summary = "Wait for jobs; exit 0 if all succeeded, 1 if one failed, 5 if one was cancelled",
          .examples = kWaitExamples,
          .operands = {job_names_operand()},
          .flags = concatenate({connection_flags(),
                                {&kFilter, &kMine, &kTimeout, &kStartTimeout, &kCancelOnExit, &job_flag("secret")},
                                {&kStreamLogs, &kReplica, &kTail, &kTimestamps, &kPrefix}}),
          .run = run_wait};
}

}  // namespace train::cli
