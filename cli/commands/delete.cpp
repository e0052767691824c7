#include "cli/commands/commands.hpp"
#include "cli/commands/common/connection.hpp"
#include "cli/commands/common/waiting.hpp"

namespace train::cli {
namespace {

void run_delete(Invocation& invocation) {
  const auto format = job_format(invocation, "none");
  auto session = open_session(invocation);
  const auto job = find_job(invocation, session, invocation.operands[0]);
  if (!job) return;

  session.service().remove(*job);
  invocation.terminal.note("deleted job " + job->name);
  print_outcome(invocation, *job, format);
}

}  // namespace

Command delete_command() {
  return {.name = "delete",
          .summary = "Stop a job and remove its record and logs; its data is kept",
          .operands = {{"NAME", Operand::Kind::job}},
          .flags = concatenate({connection_flags(), {&kIgnoreMissing}}),
          .run = run_delete};
}

}  // namespace train::cli
