#include "cli/commands/common/command.hpp"
#include "cli/commands/common/connection.hpp"

namespace train::cli {
namespace {

void run_status(Call& call) {
  const auto format = job_format(call, call.dialect == Dialect::own ? "table" : "yaml");
  Session session(call);
  const auto job = session.require_job(call.operands[0]);
  session.print(job, format);
  if (format.is_plain_table() && job.state == State::failed) report_last_lines(session.service(), job, call.terminal);
}

}  // namespace

Command status_command() {
  return {"status", "NAME",    "Show a job's state, and why it waits or failed", R"(
# For a script
train status od_01 --format 'value(state)')", {Group::where, Group::backend},
          {},       run_status};
}

}  // namespace train::cli
