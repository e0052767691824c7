#include <fmt/format.h>

#include <algorithm>

#include "cli/commands/common/command.hpp"
#include "cli/output/log_printer.hpp"
#include "cli/flags/common_flags.hpp"
#include "cli/commands/common/waiting.hpp"

namespace train::cli {
namespace {

void run_logs(Call& call) {
  const auto query = read_log_query(call);
  const auto timeout = call.parsed(kTimeout, parse_duration);
  if (std::ranges::any_of(call.uses, [](const Use& use) { return use.is(kFormat); }))
    throw usage_error("logs are printed as they are, with no --format");
  Session session(call);
  const auto job = session.require_job(call.operands[0]);
  check_replicas(query, job.replicas);
  const bool one_replica = job.replicas.size() == 1 || (query.replicas.size() == 1 && contains(query.replicas[0], "-"));
  LogPrinter printer(call.terminal, {Stream::out, call.is_on(kPrefix, !one_replica), call.is_on(kTimestamps)});
  if (call.is_on(kFollow, call.dialect != Dialect::own) && !has_ended(job.state)) {
    follow(session.service(), job, {.timeout = timeout, .sink = &printer, .query = query}, session.context());
    return;
  }
  session.service().open_logs(job, query)->read(printer, has_ended(job.state));
  printer.flush();
  if (is_waiting(job.state))
    call.terminal.note(fmt::format("job {} is still {}; --follow waits for its logs", job.name, name_of(job.state)));
}

}  // namespace

Command logs_command() {
  return {"logs",      "NAME",  "Print the logs of a job's replicas", R"(
# One replica, from its last 20 lines on
train logs od_01 --replica worker-1 --tail 20 --follow)", {Group::where, Group::logs, Group::backend},
          {"timeout"}, run_logs};
}

}  // namespace train::cli
