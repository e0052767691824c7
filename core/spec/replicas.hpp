#pragma once

#include <string>
#include <vector>

#include "core/spec/job_spec.hpp"

namespace train {

struct Replica {
  RoleKind role = RoleKind::chief;
  // Within the role.
  int index = 0;

  // "worker-1".
  [[nodiscard]] std::string name() const;
  bool operator==(const Replica&) const = default;
};

// In rank order.
std::vector<Replica> replicas_of(const JobSpec& spec);
int replica_count(const JobSpec& spec);
// Zero for a role that the job lacks.
int replica_count(const JobSpec& spec, RoleKind role);
// The rank of the role's replica 0: the number of replicas in the roles before it.
int first_rank(const JobSpec& spec, RoleKind role);

// Reduction servers stand in the place of parameter servers, but run the provider's own program and are not ranks.
bool is_reduction_server(const JobSpec& spec, RoleKind role);
JobSpec without_reduction_servers(JobSpec spec);
// Leaves the job with rank 0 alone.
void keep_first_replica(JobSpec& spec);

// "chief:1,worker:5". Jobs store this form, and the launcher reads it.
std::string role_layout(const JobSpec& spec);
// Gives the replicas up to the first part that it cannot read.
std::vector<Replica> replicas_of_layout(std::string_view layout);

}  // namespace train
