#include "core/launcher/frameworks.hpp"

#include <algorithm>

#include "core/catalog/provider.hpp"

namespace train {
namespace {

// Both the launcher's lines and `replica_variables` are made from this table.
// A job that names no framework gets the variables that TensorFlow and torch.distributed read.
const std::vector<FrameworkVariable>& all_framework_variables() {
  using enum Framework;
  using enum FrameworkVariable::Source;
  static const std::vector<FrameworkVariable> kVariables{
      {.name = "TF_CONFIG", .source = tf_config, .frameworks = {none, tensorflow}},
      {.name = kClusterSpecVariable, .source = worker_pools, .frameworks = {none, tensorflow}},

      // https://pytorch.org/docs/stable/distributed.html#environment-variable-initialization
      {.name = "RANK", .source = rank, .frameworks = {none, pytorch, xgboost}},
      {.name = "WORLD_SIZE", .source = world_size, .frameworks = {none, pytorch, xgboost}},
      {.name = "MASTER_ADDR", .source = first_host, .frameworks = {none, pytorch, xgboost}},
      {.name = "MASTER_PORT", .source = rendezvous_port, .frameworks = {none, pytorch, xgboost}},

      // Lightning takes its node from NODE_RANK. It starts a process for each GPU only if LOCAL_RANK is not set.
      {.name = "NODE_RANK", .source = rank, .frameworks = {pytorch}},
      {.name = "LOCAL_RANK", .source = constant, .value = "0", .frameworks = {pytorch}, .needs_single_process = true},
      {.name = "LOCAL_WORLD_SIZE",
       .source = constant,
       .value = "1",
       .frameworks = {pytorch},
       .needs_single_process = true},

      // torchrun reads the default of each of its options from PET_<OPTION>.
      {.name = "PET_NODE_RANK", .source = rank, .frameworks = {pytorch}},
      {.name = "PET_NNODES", .source = world_size, .frameworks = {pytorch}},
      {.name = "PET_MASTER_ADDR", .source = other_variable, .copy_of = "MASTER_ADDR", .frameworks = {pytorch}},
      {.name = "PET_MASTER_PORT", .source = other_variable, .copy_of = "MASTER_PORT", .frameworks = {pytorch}},

      // The arguments of jax.distributed.initialize().
      {.name = "JAX_PROCESS_ID", .source = rank, .frameworks = {jax}},
      {.name = "JAX_NUM_PROCESSES", .source = world_size, .frameworks = {jax}},
      {.name = "JAX_COORDINATOR_ADDRESS", .source = rendezvous_address, .frameworks = {jax}},
  };
  return kVariables;
}

// A program may start a process for each GPU or TPU chip by itself.
bool replica_is_single_process(const JobSpec& spec) {
  const auto has_several_gpus = [](const auto& role) { return role.second.size.accelerator.count > 1; };
  return spec.nproc_per_node <= 1 && !spec.tpu && std::ranges::none_of(spec.roles, has_several_gpus);
}

// AI Platform's CLUSTER_SPEC had the names of TF_CONFIG. These settings are what its command leaves in a job, so
// the answer is the same for a job file that was written from that command.
bool uses_tf_config_names(const JobSpec& spec) {
  return spec.tf_master || !spec.runtime_version.empty() || spec.pass_job_dir.value_or(false);
}

bool has_variable_from(const JobSpec& spec, FrameworkVariable::Source source) {
  return std::ranges::count(framework_variables(spec), source, &FrameworkVariable::source) > 0;
}

}  // namespace

std::vector<FrameworkVariable> framework_variables(const JobSpec& spec) {
  using Source = FrameworkVariable::Source;
  std::vector<FrameworkVariable> variables;
  for (auto variable : all_framework_variables()) {
    if (variable.needs_single_process && !replica_is_single_process(spec)) continue;
    if (variable.source == Source::worker_pools) {
      // Its readers look for the chief, which every job on those services has.
      if (!spec.roles.contains(RoleKind::chief)) continue;
      if (uses_tf_config_names(spec)) variable.source = Source::tf_config;
    }
    if (std::ranges::count(variable.frameworks, spec.framework) > 0) variables.push_back(variable);
  }
  return variables;
}

Strings framework_variable_names() {
  Strings names;
  for (const auto& variable : all_framework_variables()) names.push_back(variable.name);
  return names;
}

bool sets_tf_config(const JobSpec& spec) { return has_variable_from(spec, FrameworkVariable::Source::tf_config); }

bool names_worker_pools(const JobSpec& spec) {
  return has_variable_from(spec, FrameworkVariable::Source::worker_pools);
}

}  // namespace train
