#include "cli/commands/commands.hpp"
#include "cli/commands/common/connection.hpp"
#include "cli/commands/common/gcloud_output.hpp"
#include "cli/gcloud/global_flags.hpp"
#include "core/submit/follow.hpp"

namespace train::cli {
namespace {

void run_status(Invocation& invocation) {
  const auto format = job_format(invocation, invocation.dialect.status_format);
  auto session = open_session(invocation);
  auto job = require_job(invocation, session, invocation.operands[0]);
  // It costs a request for each replica, which a script that polls for the state should not pay.
  if (format.shows("replicas") && !prints_like_gcloud(invocation)) session.service().find_last_output(job);

  print_job(invocation, job, format);
  // A script may search both streams for a field or its value, so this names neither.
  if (invocation.dialect.resource != ResourceKind::none && !invocation.flags.has(kGcloudOutput)) {
    invocation.terminal.note("this is train's own record; --gcloud-output prints it as gcloud does");
  }
  if (format.is_plain_table() && job.state == State::failed)
    report_last_lines(session.service(), job, session.context());
}

constexpr std::string_view kStatusExamples = R"(
# For a script
train status od_01 --format 'value(state)')";

}  // namespace

Command status_command() {
  return {.name = "status",
          .summary = "Show a job's state, and why it is waiting or has failed",
          .examples = kStatusExamples,
          .operands = {{"NAME", Operand::Kind::job}},
          .flags = connection_flags(),
          .run = run_status};
}

}  // namespace train::cli
