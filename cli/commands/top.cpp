#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "cli/commands/commands.hpp"
#include "cli/commands/common/connection.hpp"
#include "cli/commands/common/replica_choice.hpp"
#include "cli/flags/common_flags.hpp"
#include "cli/output/usage_view.hpp"

namespace train::cli {
namespace {

void require_some_usage(const Invocation& invocation, const JobStatus& job, const std::vector<Measurement>& all) {
  if (std::ranges::any_of(all, [](const Measurement& each) { return each.usage.has_value(); })) return;
  for (const auto& measurement : all) {
    if (measurement.failure) throw measurement.failure->at("cannot measure " + measurement.replica.replica.name());
  }
  throw not_running_error(invocation, job, all.front().replica);
}

void warn_of_missing_figures(const std::vector<Measurement>& all, Terminal& terminal) {
  std::map<std::string, Strings> replicas_by_failure;
  std::map<std::string, Strings> replicas_by_gpu_failure;
  for (const auto& [replica, usage, failure] : all) {
    const auto name = replica.replica.name();
    if (failure) replicas_by_failure[failure->what()].push_back(name);
    if (usage && !usage->gpu_failure.empty()) replicas_by_gpu_failure[usage->gpu_failure].push_back(name);
  }

  for (const auto& [failure, names] : replicas_by_failure) {
    terminal.warn(fmt::format("cannot measure {}: {}", join_first(names), failure));
  }
  for (const auto& [failure, names] : replicas_by_gpu_failure) {
    terminal.warn(fmt::format("cannot measure the GPUs of {}: {}", join_first(names), failure));
  }
}

void run_top(Invocation& invocation) {
  const Format format(invocation.flags.get(kFormat, "table"), usage_fields());
  require_replica_access(invocation, "top");
  auto session = open_session(invocation);
  const auto job = require_job(invocation, session, invocation.operands[0]);
  const auto access = open_replicas(invocation, session, job);

  const auto measurements = measure_replicas(*access, chosen_replicas(invocation, job), session.context().clock);
  require_some_usage(invocation, job, measurements);

  List records;
  for (const auto& measurement : measurements) records.push_back(usage_record(measurement));
  invocation.terminal.print(format.is_plain_table() ? usage_table(measurements)
                                                    : format.print(std::move(records), usage_fields()));
  warn_of_missing_figures(measurements, invocation.terminal);
}

constexpr std::string_view kTopExamples = R"(
# For a script
train top od_01 --format 'value(replica,cpu,memory)')";

}  // namespace

Command top_command() {
  return {.name = "top",
          .summary = "Show each replica's CPU, memory and GPU use",
          .examples = kTopExamples,
          .operands = {{"NAME", Operand::Kind::job}},
          .flags = concatenate({connection_flags(), {&kChosenReplicas}}),
          .run = run_top};
}

}  // namespace train::cli
