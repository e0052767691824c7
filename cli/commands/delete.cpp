#include "cli/commands/common/command.hpp"
#include "cli/commands/common/connection.hpp"

namespace train::cli {
namespace {

void run_delete(Call& call) {
  const auto format = job_format(call, "none");
  Session session(call);
  const auto job = session.find_job(call.operands[0]);
  if (!job) return;
  session.service().remove(*job);
  call.terminal.note("deleted job " + job->name);
  session.print(*job, format);
}

}  // namespace

Command delete_command() {
  return {"delete",
          "NAME",
          "Stop a job and remove its record and logs; its data stays",
          "",
          {Group::where, Group::removing, Group::backend},
          {},
          run_delete};
}

}  // namespace train::cli
