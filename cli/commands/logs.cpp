#include <fmt/format.h>

#include "cli/commands/commands.hpp"
#include "cli/commands/common/connection.hpp"
#include "cli/commands/common/log_flags.hpp"
#include "cli/commands/common/waiting.hpp"
#include "cli/flags/common_flags.hpp"
#include "cli/gcloud/global_flags.hpp"

namespace train::cli {
namespace {

const Flag kFollow =
    toggle_flag(kLogsGroup, "follow", "Keep printing new lines until the job has ended").abbreviated('f');

bool shows_one_replica(const JobStatus& job, const LogQuery& query) {
  // "worker-1" is a replica, and "worker" a whole role.
  const bool names_one = query.replicas.size() == 1 && contains(query.replicas[0], "-");
  return job.replicas.size() == 1 || names_one;
}

void run_logs(Invocation& invocation) {
  const auto query = read_log_query(invocation);
  const auto timeout = start_timeout(invocation);
  // A target's --format is meant for other commands.
  if (invocation.command_line.has(kFormat)) throw usage_error("logs are printed as they are, with no --format");

  auto session = open_session(invocation);
  const auto job = require_job(invocation, session, invocation.operands[0]);
  check_replicas(query, job.replicas);
  auto printer = make_log_printer(invocation, Stream::out, !shows_one_replica(job, query));

  const bool follows = invocation.flags.is_on(kFollow, invocation.dialect.logs_follow_by_default);
  if (follows && !has_ended(job.state)) {
    const FollowOptions options{.timeout = timeout, .sink = &printer, .query = query, .needs_logs = true};
    follow(session.service(), job, options, session.context());
    return;
  }
  read_once(*session.service().open_logs(job, query), printer, has_ended(job.state));
  if (is_waiting(job.state)) {
    invocation.terminal.note(
        fmt::format("job {} is still {}; --follow waits for its logs", job.name, name_of(job.state)));
  }
}

constexpr std::string_view kLogsExamples = R"(
# One replica's last 20 lines, and all that follow
train logs od_01 --replica worker-1 --tail 20 --follow)";

}  // namespace

Command logs_command() {
  return {.name = "logs",
          .summary = "Print the logs of a job's replicas",
          .examples = kLogsExamples,
          .operands = {{"NAME", Operand::Kind::job}},
          .flags = concatenate({connection_flags(),
                                {&kFollow, &kReplica, &kTaskName, &kTail, &kSince, &kTimestamps, &kPrefix, &kTimeout}}),
          .prints_records = false,
          .run = run_logs};
}

}  // namespace train::cli
