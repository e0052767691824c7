#include "cli/commands/commands.hpp"
#include "cli/commands/common/connection.hpp"
#include "cli/commands/common/leaving.hpp"
#include "cli/commands/common/log_flags.hpp"
#include "cli/commands/common/waiting.hpp"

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

void run_wait(Invocation& invocation) {
  const auto format = job_format(invocation, kEndedJobFormat);
  const auto options = read_wait_options(invocation);
  start_timeout(invocation);
  auto session = open_session(invocation);
  const auto job = require_awaited_job(invocation, session, options);
  wait_for_job(invocation, session, job, options, format);
}

constexpr std::string_view kWaitExamples = R"(
# Give up after two hours, and cancel the job too
train wait od_01 --timeout 2h --cancel-on-exit)";

}  // namespace

Command wait_command() {
  return {.name = "wait",
          .summary = "Wait for a job; exit 0 if it succeeded, 1 if it failed, 5 if it was cancelled",
          .examples = kWaitExamples,
          .operands = {{"NAME", Operand::Kind::job}},
          .flags = concatenate({connection_flags(),
                                {&kTimeout, &kStartTimeout, &kCancelOnExit},
                                {&kStreamLogs, &kReplica, &kTail, &kTimestamps, &kPrefix}}),
          .run = run_wait};
}

}  // namespace train::cli
