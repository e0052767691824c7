#include "cli/commands/common/replica_choice.hpp"

#include <fmt/format.h>

#include "cli/commands/common/connection.hpp"
#include "cli/commands/common/log_flags.hpp"
#include "cli/flags/common_flags.hpp"
#include "cli/gcloud/global_flags.hpp"

namespace train::cli {
namespace {

Strings names_of_replicas(const std::vector<ReplicaStatus>& replicas) {
  Strings names;
  for (const auto& replica : replicas) names.push_back(replica.replica.name());
  return names;
}

}  // namespace

const Flag kChosenReplicas =
    list_flag(kWhereGroup, "replica", "NAME,...", "Only these replicas or roles, such as worker-1 or ps").repeating();

void require_replica_access(const Invocation& invocation, std::string_view command) {
  const auto& backend = chosen_backend(invocation).info();
  const auto [support, remark] = capability(backend.capabilities, Feature::replica_access);
  if (support == Support::yes) return;
  throw usage_error(fmt::format("backend {} does not support `train {}`", backend.name, command), remark);
}

std::unique_ptr<ReplicaAccess> open_replicas(const Invocation& invocation, Session& session, const JobStatus& job) {
  if (!has_ended(job.state)) return session.service().open_replicas(job);
  throw Error(ErrorKind::rejected,
              fmt::format("job {} is not running: it has ended as {}", job.name, name_of(job.state)),
              fmt::format("`{}` shows what it printed", command_for(invocation, "logs", job.name)));
}

std::vector<ReplicaStatus> chosen_replicas(Invocation& invocation, const JobStatus& job) {
  LogQuery query;
  for (const auto& name : invocation.flags.items(kChosenReplicas)) query.replicas.push_back(replica_of_task(name));
  check_replicas(query, job.replicas);

  auto chosen = job.replicas;
  std::erase_if(chosen, [&](const ReplicaStatus& replica) { return !query.selects(replica.replica.name()); });
  if (chosen.empty()) throw Error(ErrorKind::rejected, fmt::format("job {} has no replicas yet", job.name));
  return chosen;
}

ReplicaStatus chosen_running_replica(Invocation& invocation, const JobStatus& job) {
  const auto chosen = chosen_replicas(invocation, job);
  if (chosen.size() > 1 && invocation.flags.has(kChosenReplicas)) {
    throw usage_error(fmt::format("--replica names {} replicas, and this command takes one", chosen.size()),
                      "choose from " + join_first(names_of_replicas(chosen)));
  }
  // They are in rank order, so the first is the chief if there is one.
  if (chosen.front().state != State::running) throw not_running_error(invocation, job, chosen.front());
  return chosen.front();
}

Error not_running_error(const Invocation& invocation, const JobStatus& job, const ReplicaStatus& replica) {
  auto message =
      fmt::format("{} of job {} is not running: it is {}", replica.replica.name(), job.name, name_of(replica.state));
  if (is_waiting(job.state) && !job.reason.empty()) message += fmt::format(" ({})", job.reason);

  auto running = job.replicas;
  std::erase_if(running, [](const ReplicaStatus& other) { return other.state != State::running; });
  const auto hint = running.empty()
                        ? fmt::format("`{}` shows its progress", command_for(invocation, "status", job.name))
                        : "--replica can choose one that is: " + join_first(names_of_replicas(running));
  return {ErrorKind::rejected, message, hint};
}

}  // namespace train::cli
