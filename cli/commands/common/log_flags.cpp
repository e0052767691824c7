#include "cli/commands/common/log_flags.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/commands/common/connection.hpp"
#include "cli/commands/common/gcloud_output.hpp"
#include "cli/flags/common_flags.hpp"
#include "cli/gcloud/global_flags.hpp"
#include "core/submit/job_logs.hpp"

namespace train::cli {
namespace {

Time parse_since(const std::string& text, Time now) {
  if (const auto time = parse_time(text)) return *time;
  // Services refuse a time before 1970.
  const auto since_epoch = std::chrono::floor<Seconds>(now.time_since_epoch());
  return now - std::min(parse_duration(text), since_epoch);
}

std::string describe_replicas(const Strings& names) {
  constexpr std::size_t kMaxListed = 8;
  if (names.size() <= kMaxListed) return "it has " + join(names, ", ");
  return fmt::format("its replicas go from {} to {}", names.front(), names.back());
}

}  // namespace

const Flag kReplica =
    list_flag(kLogsGroup, "replica", "NAME,...", "Only these replicas or roles, such as worker-1 or ps").repeating();
const Flag kTail = text_flag(kLogsGroup, "tail", "N", "Only the last N lines of each replica");
const Flag kSince =
    text_flag(kLogsGroup, "since", "WHEN", "Only lines newer than a duration (10m) or a time (2026-01-31T12:00:00Z)");
const Flag kTimestamps = toggle_flag(kLogsGroup, "timestamps", "Start each line with its time");
const Flag kPrefix =
    toggle_flag(kLogsGroup, "prefix", "Start each line with its replica (default: if there are several)");

std::string gap_advice(const Invocation& invocation, const JobStatus& job, bool is_following) {
  if (!has_kept_logs(job)) return "to keep every replica's whole log, submit with --keep-logs and --job-dir";
  if (!is_following) return "";
  return fmt::format("`{}` reads the whole log from the job dir", command_for(invocation, "logs", job.name));
}

LogQuery read_log_query(Invocation& invocation) {
  const auto& flags = invocation.flags;
  const auto now = invocation.context().clock.now();
  LogQuery query{.tail = flags.parsed(kTail, parse_count),
                 .since = flags.parsed(kSince, [&](const std::string& text) { return parse_since(text, now); }),
                 .shows_times = flags.is_on(kTimestamps)};
  for (const auto* flag : {&kReplica, &kTaskName}) {
    for (const auto& name : flags.items(*flag)) query.replicas.push_back(replica_of_task(name));
  }
  return query;
}

void check_replicas(const LogQuery& query, const std::vector<ReplicaStatus>& replicas) {
  if (replicas.empty()) return;  // the service does not say which there are
  Strings names;
  for (const auto& replica : replicas) names.push_back(replica.replica.name());
  check_replica_names(query, names);
}

void check_replica_names(const LogQuery& query, const Strings& names) {
  for (const auto& wanted : query.replicas) {
    const LogQuery only_this{.replicas = {wanted}};
    const bool exists = std::ranges::any_of(names, [&](const std::string& name) { return only_this.selects(name); });
    if (!exists) throw usage_error(fmt::format("the job has no replica {}", wanted), describe_replicas(names));
  }
}

LogPrinter make_log_printer(Invocation& invocation, Stream stream, bool several_replicas) {
  const auto& flags = invocation.flags;
  LogPrinter::Style style{
      .stream = stream, .prefix = flags.is_on(kPrefix, several_replicas), .timestamps = flags.is_on(kTimestamps)};
  if (!flags.has(kPrefix) && !flags.has(kTimestamps))
    style.columns = gcloud_log_columns(invocation, invocation.context().clock);
  return {invocation.terminal, invocation.context().clock, std::move(style)};
}

}  // namespace train::cli
