#include <fmt/format.h>

#include "cli/commands/common/command.hpp"
#include "cli/flags/common_flags.hpp"
#include "cli/commands/common/connection.hpp"

namespace train::cli {
namespace {

void run_cancel(Call& call) {
  const auto format = job_format(call, "none");
  const auto timeout = call.parsed(kTimeout, parse_duration);
  Session session(call);
  auto job = session.find_job(call.operands[0]);
  if (!job) return;
  if (has_ended(job->state)) {
    call.terminal.note(fmt::format("job {} has already ended as {}", job->name, name_of(job->state)));
  } else if (!session.supports(Feature::cancel)) {
    throw usage_error(fmt::format("backend {} cannot cancel a job", call.backend),
                      capability(session.backend().info().capabilities, Feature::cancel).remark);
  } else {
    session.service().cancel(*job, "");
    if (call.is_on(kWait) || timeout) await_end(session.service(), *job, session.context().clock, timeout);
    call.terminal.note(fmt::format("cancelled job {}", job->name));
    if (format.kind() != Format::Kind::none) job = session.service().status(job->name).value_or(*job);
  }
  session.print(*job, format);
}

}  // namespace

Command cancel_command() {
  return {"cancel",
          "NAME",
          "Stop a job, and keep its record",
          R"(
# In a CI job's clean-up step
train cancel od_01 --ignore-missing)",
          {Group::where, Group::removing, Group::backend},
          {"wait", "timeout"},
          run_cancel};
}

}  // namespace train::cli
