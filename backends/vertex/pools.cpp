#include "backends/vertex/pools.hpp"

#include <fmt/format.h>

namespace train::vertex {
namespace {

std::size_t pool_position(RoleKind role, int rank) {
  // The first pool must hold exactly one replica, even in a job with no chief.
  if (rank == 0) return 0;

  switch (role) {
    case RoleKind::chief: return 0;
    case RoleKind::worker: return 1;
    case RoleKind::ps: return 2;
    case RoleKind::evaluator: return 3;
  }
  return 0;
}

}  // namespace

std::vector<Pool> pools_of(const JobSpec& spec) {
  std::vector<Pool> pools;
  const auto replicas = replicas_of(spec);
  for (int rank = 0; rank < std::ssize(replicas); ++rank) {
    const auto role = replicas[rank].role;
    const auto position = pool_position(role, rank);
    if (position >= pools.size()) {
      pools.resize(position + 1);
      pools[position] = {.role = role, .first_rank = rank};
    }
    ++pools[position].replicas;
  }
  return pools;
}

std::string replica_of_task(const JobStatus& job, const std::string& task) {
  const auto [pool_name, index_text] = cut(task, "-");
  const auto wanted_index = to_integer(index_text).value_or(-1);

  int index_in_pool = 0;
  for (int rank = 0; rank < std::ssize(job.replicas); ++rank) {
    const auto& replica = job.replicas[rank].replica;
    if (pool_name != fmt::format("workerpool{}", pool_position(replica.role, rank))) continue;
    if (index_in_pool == wanted_index) return replica.name();
    ++index_in_pool;
  }
  return "service";
}

}  // namespace train::vertex
