#pragma once

#include <vector>

#include "cli/commands/common/invocation.hpp"
#include "cli/output/log_printer.hpp"
#include "core/backend/logs.hpp"
#include "core/backend/status.hpp"

// The flags that choose log lines, and how they are printed.
namespace train::cli {

extern const Flag kReplica;
extern const Flag kTail;
extern const Flag kSince;
extern const Flag kTimestamps;
extern const Flag kPrefix;

// What to do about lines of this job that the service has lost. `is_following` if they were lost to a follower.
std::string gap_advice(const Invocation& invocation, const JobStatus& job, bool is_following);

LogQuery read_log_query(Invocation& invocation);

// Throws if `query` names a replica that the job lacks.
void check_replicas(const LogQuery& query, const std::vector<ReplicaStatus>& replicas);
void check_replica_names(const LogQuery& query, const Strings& names);

// Lines start with their replica's name if they come from `several_replicas`, unless a flag says otherwise.
LogPrinter make_log_printer(Invocation& invocation, Stream stream, bool several_replicas);

}  // namespace train::cli
