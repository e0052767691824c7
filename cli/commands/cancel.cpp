#include <fmt/format.h>

#include "cli/commands/commands.hpp"
#include "cli/commands/common/connection.hpp"
#include "cli/commands/common/gcloud_output.hpp"
#include "cli/commands/common/selection.hpp"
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

// False for a job that has ended.
bool request_cancel(const Invocation& invocation, Session& session, const JobStatus& job) {
  if (has_ended(job.state)) {
    invocation.terminal.note(fmt::format("job {} has already ended as {}", job.name, name_of(job.state)));
    return false;
  }
  if (!supports(session.info().capabilities, Feature::cancel)) throw cannot_cancel(session.info());
  send_cancel(invocation, session.service(), job);
  return true;
}

// Waits if that was asked for, reports the cancel, and brings `job` up to date if it is to be printed.
void confirm_cancel(const Invocation& invocation, Session& session, JobStatus& job, const Format& format,
                    std::optional<Seconds> timeout) {
  auto& service = session.service();
  if (invocation.flags.is_on(kWait) || timeout) await_end(service, job, session.context().clock, timeout);
  const auto message =
      prints_like_gcloud(invocation) ? gcloud_cancel_message(invocation, job) : "cancelled job " + job.name;
  if (!message.empty()) invocation.terminal.note(message);
  if (format.kind() != Format::Kind::none) job = service.status(job.name).value_or(job);
}

void cancel_many(Invocation& invocation, Session& session, const Format& format, std::optional<Seconds> timeout) {
  // All are told to stop before the first is waited for.
  BulkAction cancellation(invocation, session, "cancel");
  auto jobs = cancellation.run([&](const JobStatus& job) { request_cancel(invocation, session, job); });
  for (auto& job : jobs) {
    if (!has_ended(job.state)) confirm_cancel(invocation, session, job, format, timeout);
  }
  print_jobs(invocation, jobs, format);
  cancellation.require_success();
}

void run_cancel(Invocation& invocation) {
  const bool is_one_job = names_one_job(invocation);
  const auto format = job_format(invocation, "none");
  const auto timeout = start_timeout(invocation);
  auto session = open_session(invocation);
  if (!is_one_job) {
    cancel_many(invocation, session, format, timeout);
    return;
  }

  auto job = find_job(invocation, session, invocation.operands[0]);
  if (!job) return;
  if (request_cancel(invocation, session, *job)) confirm_cancel(invocation, session, *job, format, timeout);
  print_outcome(invocation, *job, format);
}

constexpr std::string_view kCancelExamples = R"(
# In a CI job's clean-up step
train cancel od_01 --ignore-missing
# A whole experiment
train cancel --filter 'labels.sweep=lr')";

}  // namespace

Command cancel_command() {
  return {.name = "cancel",
          .summary = "Stop jobs, and keep their records and logs",
          .examples = kCancelExamples,
          .operands = {job_names_operand()},
          .flags = concatenate({connection_flags(), {&kFilter, &kMine, &kIgnoreMissing, &kWait, &kTimeout}}),
          .run = run_cancel};
}

}  // namespace train::cli
