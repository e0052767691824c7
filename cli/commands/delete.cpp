#include "cli/commands/commands.hpp"
#include "cli/commands/common/connection.hpp"
#include "cli/commands/common/selection.hpp"
#include "cli/commands/common/waiting.hpp"

namespace train::cli {
namespace {

void run_delete(Invocation& invocation) {
  const bool is_one_job = names_one_job(invocation);
  const auto format = job_format(invocation, "none");
  auto session = open_session(invocation);
  const auto delete_job = [&](const JobStatus& job) {
    session.service().remove(job);
    invocation.terminal.note("deleted job " + job.name);
  };

  if (!is_one_job) {
    BulkAction deletion(invocation, session, "delete");
    print_jobs(invocation, deletion.run(delete_job), format);
    deletion.require_success();
    return;
  }

  const auto job = find_job(invocation, session, invocation.operands[0]);
  if (!job) return;
  delete_job(*job);
  print_outcome(invocation, *job, format);
}

constexpr std::string_view kDeleteExamples = R"(
# Your own jobs that ended over a week ago
train delete --mine --filter 'endTime<-P7D')";

}  // namespace

Command delete_command() {
  return {.name = "delete",
          .summary = "Stop jobs and remove their records and logs; the job dir is kept",
          .examples = kDeleteExamples,
          .operands = {job_names_operand()},
          .flags = concatenate({connection_flags(), {&kFilter, &kMine, &kIgnoreMissing}}),
          .run = run_delete};
}

}  // namespace train::cli
