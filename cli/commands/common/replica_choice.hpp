#pragma once

#include <memory>
#include <string_view>

#include "cli/commands/common/invocation.hpp"
#include "core/backend/replica_access.hpp"
#include "core/submit/session.hpp"

// For commands that reach into a job's running replicas.
namespace train::cli {

// --replica, for the commands that reach into replicas.
extern const Flag kChosenReplicas;

// Throws if the backend has no way into replicas. It sends no request.
void require_replica_access(const Invocation& invocation, std::string_view command);

// Throws if the job has ended.
std::unique_ptr<ReplicaAccess> open_replicas(const Invocation& invocation, Session& session, const JobStatus& job);

// Those that --replica names, or else all.
std::vector<ReplicaStatus> chosen_replicas(Invocation& invocation, const JobStatus& job);
// The one that --replica names, or else the chief. Throws unless it is running.
ReplicaStatus chosen_running_replica(Invocation& invocation, const JobStatus& job);

[[nodiscard]] Error not_running_error(const Invocation& invocation, const JobStatus& job, const ReplicaStatus& replica);

}  // namespace train::cli
