#include "backends/common/kubernetes/render/layout.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "core/spec/replicas.hpp"

namespace train::k8s {
namespace {

// Linux limits one environment variable to 128 KiB. This leaves room for the rest of TF_CONFIG.
constexpr std::int64_t kMaxHostListBytes = 127 * kKiB;

bool same_pod_shape(const JobSpec& spec, RoleKind a, RoleKind b) {
  return spec.roles.at(a).size == spec.roles.at(b).size && image_of(spec, a) == image_of(spec, b) &&
         program_of(spec, a) == program_of(spec, b) && args_of(spec, a) == args_of(spec, b) &&
         role_variables(spec, a) == role_variables(spec, b) && spec.roles.at(a).overlay == spec.roles.at(b).overlay;
}

void check_tf_config_size(const JobSpec& spec, const Strings& hosts) {
  const auto hosts_as_in_json = join(hosts, R"(",")");
  if (std::ssize(hosts_as_in_json) <= kMaxHostListBytes) return;
  throw usage_error(fmt::format("TF_CONFIG for {} replicas is longer than an environment variable can be (128 KiB)",
                                replica_count(spec)),
                    "use fewer replicas or a shorter name, or choose another --framework");
}

}  // namespace

std::vector<PodGroup> group_per_role(const JobSpec& spec) {
  std::vector<PodGroup> groups;
  for (const auto& [kind, role] : spec.roles) {
    groups.push_back(
        {.name = name_of(kind), .role = kind, .first_rank = first_rank(spec, kind), .pods = role.replicas});
  }
  return groups;
}

PodGroup single_group(const JobSpec& spec, std::string name) {
  return {.name = std::move(name), .role = spec.roles.begin()->first, .first_rank = 0, .pods = replica_count(spec)};
}

bool has_one_pod_shape(const JobSpec& spec) {
  return std::ranges::all_of(
      spec.roles, [&](const auto& role) { return same_pod_shape(spec, role.first, spec.roles.begin()->first); });
}

bool has_one_role(const JobSpec& spec, const PodGroup& group) {
  const int end_of_group = group.first_rank + (group.pods * group.jobs);
  const int end_of_role = first_rank(spec, group.role) + spec.roles.at(group.role).replicas;
  return end_of_group <= end_of_role;
}

Addresses replica_addresses(const JobSpec& spec, const Layout& layout) {
  // A single replica has no Service, and so no DNS name.
  const bool is_single = replica_count(spec) == 1;

  Addresses addresses{.rendezvous_port = std::to_string(layout.rendezvous_port)};
  for (const auto& group : layout.groups) {
    for (int job_index = 0; job_index < group.jobs; ++job_index) {
      for (int pod_index = 0; pod_index < group.pods; ++pod_index) {
        const auto host = is_single ? "127.0.0.1" : layout.host_name(group, job_index, pod_index);
        addresses.hosts.push_back(fmt::format("{}:{}", host, kTensorFlowPort));
      }
    }
  }

  if (sets_tf_config(spec)) check_tf_config_size(spec, addresses.hosts);
  return addresses;
}

std::string annotation_field(std::string_view key) { return fmt::format("metadata.annotations['{}']", key); }

std::string label_field(std::string_view key) { return fmt::format("metadata.labels['{}']", key); }

}  // namespace train::k8s
