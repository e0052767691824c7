#include "cli/commands/common/command.hpp"
#include "cli/flags/common_flags.hpp"
#include "cli/commands/common/waiting.hpp"

namespace train::cli {
namespace {

void run_wait(Call& call) {
  const auto format = job_format(call, "yaml(jobId,state,startTime,endTime)");
  Session session(call);
  Waiter waiter(call, session, format);
  waiter.wait(session.require_job(call.operands[0]), call.is_on(kStreamLogs));
}

}  // namespace

Command wait_command() {
  return {"wait",
          "NAME",
          "Wait for a job's end; exit 0 if it succeeded, 1 if it failed, 5 if it was cancelled",
          R"(
# Give up after two hours, and take the job down too
train wait od_01 --timeout 2h --cancel-on-exit)",
          {Group::where, Group::waiting, Group::backend},
          {"stream-logs", "replica", "tail", "timestamps", "prefix"},
          run_wait};
}

}  // namespace train::cli
