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

const char* task_key_of(const Value& pool) { return pool.has("containerSpec") ? "containerSpec" : "pythonPackageSpec"; }

const std::string& first_pool_variable(const Value& custom_job, std::string_view name) {
  const auto& pool = custom_job["jobSpec"]["workerPoolSpecs"].first();
  return pool[task_key_of(pool)]["env"].find("name", name)["value"].text();
}

StringMap replicas_by_task(const JobStatus& job) {
  StringMap replicas;
  std::map<std::size_t, int> pool_sizes;
  for (int rank = 0; rank < std::ssize(job.replicas); ++rank) {
    const auto& replica = job.replicas[rank].replica;
    const auto position = pool_position(replica.role, rank);
    replicas[fmt::format("workerpool{}-{}", position, pool_sizes[position])] = replica.name();
    ++pool_sizes[position];
  }
  return replicas;
}

}  // namespace train::vertex
