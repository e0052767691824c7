#include "core/spec/replicas.hpp"

#include <fmt/format.h>

#include "core/catalog/provider.hpp"

namespace train {

std::string Replica::name() const { return fmt::format("{}-{}", name_of(role), index); }

std::vector<Replica> replicas_of(const JobSpec& spec) { return replicas_of_layout(role_layout(spec)); }

int replica_count(const JobSpec& spec) {
  int count = 0;
  for (const auto& [kind, role] : spec.roles) count += role.replicas;
  return count;
}

int replica_count(const JobSpec& spec, RoleKind role) {
  return spec.roles.contains(role) ? spec.roles.at(role).replicas : 0;
}

int first_rank(const JobSpec& spec, RoleKind role) {
  int rank = 0;
  for (const auto& [kind, other] : spec.roles) {
    // The map's order is the rank order.
    const bool comes_earlier = spec.roles.key_comp()(kind, role);
    if (comes_earlier) rank += other.replicas;
  }
  return rank;
}

bool is_reduction_server(const JobSpec& spec, RoleKind role) {
  return role == RoleKind::ps && spec.roles.contains(role) && is_reduction_server_image(spec.roles.at(role).image);
}

JobSpec without_reduction_servers(JobSpec spec) {
  if (is_reduction_server(spec, RoleKind::ps)) spec.roles.erase(RoleKind::ps);
  return spec;
}

void keep_first_replica(JobSpec& spec) {
  spec.roles.erase(std::next(spec.roles.begin()), spec.roles.end());
  spec.roles.begin()->second.replicas = 1;
}

std::string role_layout(const JobSpec& spec) {
  Strings parts;
  for (const auto& [kind, role] : spec.roles) parts.push_back(fmt::format("{}:{}", name_of(kind), role.replicas));
  return join(parts, ",");
}

std::vector<Replica> replicas_of_layout(std::string_view layout) {
  std::vector<Replica> replicas;
  for (const auto& part : split(layout, ",")) {
    const auto entry = split_once(part, ":");
    if (!entry || !contains(role_names(), entry->first)) break;

    const auto role = parse_role(entry->first);
    const auto count = to_integer(entry->second).value_or(0);
    for (int index = 0; index < count; ++index) {
      // The layout comes from a service, where anyone may have edited it.
      if (replicas.size() == kMaxReplicas) return replicas;
      replicas.push_back({.role = role, .index = index});
    }
  }
  return replicas;
}

}  // namespace train
