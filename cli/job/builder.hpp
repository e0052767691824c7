#pragma once

#include <optional>
#include <set>

#include "cli/flags/flag_value.hpp"
#include "core/base/reporter.hpp"
#include "core/spec/job_spec.hpp"

namespace train::cli {

// Whose words started the command.
enum class Dialect : std::uint8_t { own, ai_platform, vertex, local_train };

// One of Vertex's worker pools. Its role says all that it runs.
struct Pool {
  Role role;
  Strings packages;
  std::optional<Tpu> tpu;
  std::vector<Mount> mounts;
};

// A JobSpec while targets, the config and the flags are laid over each other.
struct Draft {
  JobSpec spec;
  Dialect dialect = Dialect::own;
  Notices notices;

  // The layer that is being applied: whether it is a target, and its flags so far.
  bool in_target = false;
  Strings applied;
  // Sizes for all roles. A target's fill gaps; the command line's beat what a role has.
  Size default_size;
  std::set<std::string> target_machines;
  Size forced_size;
  std::optional<Accelerator> forced_gpus;
  // Roles whose GPUs were named, and do not come with their machine type.
  std::set<RoleKind> attached_gpus;
  // Roles that take the chief's size if they are given none.
  std::set<RoleKind> sized_like_chief;
  std::optional<int> nodes;
  bool has_chief = true;
  // AI Platform's TPU is a worker that runs no program.
  bool worker_is_tpu = false;

  bool runtime_given = false;
  bool framework_given = false;
  bool custom_container = false;
  std::optional<bool> use_chief;
  // What the dialect implies, unless --pass-job-dir speaks.
  std::optional<bool> passes_job_dir;
  StringMap config_labels;
  // The parts of an encryption key's name, by flag.
  StringMap kms;
  // Nothing stands for a pool that is skipped.
  std::vector<std::optional<Pool>> pools;
  StringMap pool_env;

  [[nodiscard]] bool has_applied(std::string_view flag) const { return contains(applied, flag); }
  // A role that was not there has no replicas yet, unless it is the chief.
  Role& role(RoleKind kind);
  void set_tier(std::string_view tier);
  void set_machine(RoleKind kind, std::string_view machine_type);
  void set_count(RoleKind kind, int replicas);
  // `type` is a GPU, or one of gcloud's TPU names with its cores as `count`.
  void set_accelerator(RoleKind kind, std::string_view type, int count);
  void set_args(Strings args);
  void forget_roles();
  // Makes `pools` the job's roles.
  void use_pools();
};

// Nothing if `accelerator` is not one of gcloud's TPU names, such as TPU_V3. `cores` may be 0 for "by topology".
std::optional<Tpu> tpu_of_accelerator(std::string_view accelerator, int cores);

}  // namespace train::cli
