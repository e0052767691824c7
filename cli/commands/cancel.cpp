#include <fmt/format.h>

#include "cli/commands/commands.hpp"
#include "cli/commands/common/connection.hpp"
#include "cli/commands/common/gcloud_output.hpp"
#include "cli/commands/common/waiting.hpp"

namespace train::cli {
namespace {

void send_cancel(const Invocation& invocation, JobService& service, const JobStatus& job) {
  try {
    service.cancel(job, "");
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::rejected || !error.hint().empty()) throw;
    throw Error(
        error.kind(), error.what(),
        fmt::format("the job may still be running: run `{}` again", command_for(invocation, "cancel", job.name)));
  }
}

void run_cancel(Invocation& invocation) {
  const auto format = job_format(invocation, "none");
  const auto timeout = start_timeout(invocation);
  auto session = open_session(invocation);
  const auto job = find_job(invocation, session, invocation.operands[0]);
  if (!job) return;

  if (has_ended(job->state)) {
    invocation.terminal.note(fmt::format("job {} has already ended as {}", job->name, name_of(job->state)));
    print_outcome(invocation, *job, format);
    return;
  }
  if (!supports(session.info().capabilities, Feature::cancel)) throw cannot_cancel(session.info());

  auto& service = session.service();
  send_cancel(invocation, service, *job);
  if (invocation.flags.is_on(kWait) || timeout) await_end(service, *job, session.context().clock, timeout);
  const auto message =
      prints_like_gcloud(invocation) ? gcloud_cancel_message(invocation, *job) : "cancelled job " + job->name;
  if (!message.empty()) invocation.terminal.note(message);
  if (format.kind() != Format::Kind::none) print_outcome(invocation, service.status(job->name).value_or(*job), format);
}

constexpr std::string_view kCancelExamples = R"(
# In a CI job's clean-up step
train cancel od_01 --ignore-missing)";

}  // namespace

Command cancel_command() {
  return {.name = "cancel",
          .summary = "Stop a job, and keep its record",
          .examples = kCancelExamples,
          .operands = {{"NAME", Operand::Kind::job}},
          .flags = concatenate({connection_flags(), {&kIgnoreMissing, &kWait, &kTimeout}}),
          .run = run_cancel};
}

}  // namespace train::cli
