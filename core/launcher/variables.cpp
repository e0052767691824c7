#include "core/launcher/variables.hpp"

#include <fmt/format.h>

#include "core/catalog/provider.hpp"
#include "core/document/json.hpp"
#include "core/launcher/frameworks.hpp"
#include "core/os/paths.hpp"
#include "core/spec/replicas.hpp"

namespace train {
namespace {

// A role's own variables override the job's.
StringMap user_variables(const JobSpec& spec, RoleKind role) {
  auto variables = spec.roles.at(role).env;
  variables.insert(spec.env.begin(), spec.env.end());
  return variables;
}

using TaskTypes = std::map<RoleKind, std::string>;

TaskTypes tf_task_types(const JobSpec& spec) {
  TaskTypes types;
  for (const auto& [kind, role] : spec.roles) types[kind] = name_of(kind);
  if (spec.tf_master) types[RoleKind::chief] = "master";
  return types;
}

TaskTypes worker_pool_types(const JobSpec& spec) {
  TaskTypes types;
  for (const auto& [kind, role] : spec.roles) types[kind] = cluster_spec_pool_name(static_cast<int>(kind));
  return types;
}

// The value of TF_CONFIG or CLUSTER_SPEC. parts/tf_config.sh must give the same bytes.
// https://www.tensorflow.org/guide/distributed_training#setting_up_the_tf_config_environment_variable
std::string cluster_json(const JobSpec& spec, const Addresses& addresses, const TaskTypes& types, RoleKind role,
                         const std::string& index) {
  if (index.empty()) return {};

  Value cluster;
  const auto replicas = replicas_of(spec);
  for (std::size_t rank = 0; rank < replicas.size(); ++rank) {
    const auto& type = types.at(replicas[rank].role);
    if (type == "evaluator") continue;  // TensorFlow does not count it as part of the cluster
    cluster.slot(type).push(addresses.hosts.at(rank));
  }

  // Written as text, because `index` may be a placeholder, which has to stand without quotes.
  const auto trial = spec.env.contains(kTrialIdVariable) ? ",\"trial\":" + to_json(spec.env.at(kTrialIdVariable)) : "";
  return fmt::format(R"({{"cluster":{},"task":{{"type":"{}","index":{}{}}},"environment":"cloud"}})", to_json(cluster),
                     types.at(role), index, trial);
}

std::string without_port(const std::string& address) { return address.substr(0, address.rfind(':')); }

}  // namespace

bool is_set_by_user(const JobSpec& spec, RoleKind role, const std::string& name) {
  return spec.env.contains(name) || spec.roles.at(role).env.contains(name) || spec.secrets.contains(name);
}

StringMap role_variables(const JobSpec& spec, RoleKind role) {
  // `emplace` keeps a value that the user has given.
  auto variables = user_variables(spec, role);
  variables.emplace("TRAIN_JOB_NAME", spec.name);
  variables.emplace("TRAIN_JOB_DIR", spec.job_dir);
  variables.emplace("PYTHONUNBUFFERED", "1");

  if (spec.sets_output_variables && !spec.job_dir.empty()) {
    for (const auto& [name, folder] : output_variables()) variables.emplace(name, join_path(spec.job_dir, folder));
  }
  return variables;
}

StringMap replica_variables(const JobSpec& spec, const Addresses& addresses, RoleKind role, const std::string& index,
                            const std::string& rank) {
  const auto users = user_variables(spec, role);
  auto world_size = std::to_string(replica_count(spec));
  auto first_host = without_port(addresses.hosts.at(0));
  StringMap variables{
      {"TRAIN_ROLE", name_of(role)}, {"TRAIN_INDEX", index}, {"TRAIN_RANK", rank}, {"TRAIN_WORLD_SIZE", world_size}};

  const auto value_of = [&](const FrameworkVariable& variable) -> std::string {
    using Source = FrameworkVariable::Source;
    switch (variable.source) {
      case Source::rank: return rank;
      case Source::world_size: return world_size;
      case Source::first_host: return first_host;
      case Source::rendezvous_port: return addresses.rendezvous_port;
      case Source::rendezvous_address: return first_host + ":" + addresses.rendezvous_port;
      case Source::tf_config: return cluster_json(spec, addresses, tf_task_types(spec), role, index);
      case Source::worker_pools: return cluster_json(spec, addresses, worker_pool_types(spec), role, index);
      case Source::constant: return variable.value;
      case Source::other_variable:
        return users.contains(variable.copy_of) ? users.at(variable.copy_of) : variables.at(variable.copy_of);
    }
    return {};
  };
  for (const auto& variable : framework_variables(spec)) variables[variable.name] = value_of(variable);

  std::erase_if(variables, [&](const auto& variable) {
    const auto& [name, value] = variable;
    return value.empty() || is_set_by_user(spec, role, name);
  });
  return variables;
}

}  // namespace train
