#include "cli/gcloud/pools.hpp"

#include <algorithm>

#include "cli/gcloud/machines.hpp"
#include "core/base/error.hpp"
#include "core/catalog/accelerators.hpp"
#include "core/catalog/machines.hpp"
#include "core/catalog/tpus.hpp"

namespace train::cli {
namespace {

// The topology of a slice that is one host.
std::string single_host_topology(int chips) {
  if (chips == 1) return "1x1";
  return chips == 4 ? "2x2" : "2x4";
}

std::optional<Tpu> tpu_of_pool(const PoolMachine& machine) {
  constexpr int kDefaultCores = 8;
  const bool has_topology = !machine.tpu_topology.empty();
  const int count = machine.accelerator_count.value_or(0);
  const int cores = count > 0 ? count : kDefaultCores;

  auto tpu = tpu_of_machine(lower(machine.machine_type));
  if (!tpu) tpu = tpu_of_accelerator(machine.accelerator_type, has_topology ? 0 : cores);
  if (!tpu) return std::nullopt;

  tpu->topology = machine.tpu_topology;
  if (!has_topology && tpu->chips_per_host > 0) tpu->topology = single_host_topology(tpu->chips_per_host);
  return tpu;
}

void make_job_run(JobSpec& spec, const Pool& chief) {
  if (!chief.role.image.empty()) spec.image = chief.role.image;
  spec.program = chief.role.program.value_or(Program());
  spec.args = chief.role.args.value_or(Strings());
  spec.code.packages = chief.packages;
  // An image that comes with a module is an executor image, into which Vertex AI installs the packages itself.
  spec.image_installs_packages = !chief.role.image.empty() && spec.program.kind == Program::Kind::module;
  spec.tpu = chief.tpu;
}

// Packages are installed only where a module runs. Any other pool is a container that is started as it is.
bool runs_module(const Pool& pool) { return pool.role.program && pool.role.program->kind == Program::Kind::module; }

// `role` without what the job as a whole already says.
Role as_override(Role role, const JobSpec& spec, const StringMap& common_env) {
  if (role.image == spec.image) role.image.clear();

  // A pool that names no program runs its image's entrypoint, not the first pool's program.
  role.program = role.program.value_or(Program());
  role.args = role.args.value_or(Strings());
  if (role.program == spec.program) role.program.reset();
  if (role.args == spec.args) role.args.reset();

  std::erase_if(role.env, [&](const auto& variable) { return common_env.contains(variable.first); });
  return role;
}

}  // namespace

void set_pool_machine(Pool& pool, const PoolMachine& machine) {
  pool.tpu = tpu_of_pool(machine);
  if (pool.tpu) return;
  if (is_cloud_tpu(machine.machine_type) || !machine.tpu_topology.empty()) {
    throw usage_error("the TPU's type is missing", "name an accelerator type such as TPU_V3, or a TPU machine type");
  }
  if (!machine.machine_type.empty()) pool.role.size = resolve_machine_type(machine.machine_type);

  const auto& type = machine.accelerator_type;
  if (type.empty() || upper(type) == "ACCELERATOR_TYPE_UNSPECIFIED") {
    if (machine.accelerator_count.value_or(0) > 0) throw usage_error("an accelerator count needs its type");
    return;
  }
  const int count = machine.accelerator_count.value_or(1);
  if (count > 0) pool.role.size.accelerator = {parse_gpu_type(type), count};
}

const Pool* Pools::first() const {
  if (pools_.empty()) return nullptr;
  const auto& pool = pools_.front();
  return pool ? &*pool : nullptr;
}

const Pool* Pools::first_with_module() const {
  for (const auto& pool : pools_) {
    if (pool && runs_module(*pool)) return &*pool;
  }
  return nullptr;
}

void Pools::add_packages(JobSpec& spec, const Strings& packages) const {
  append(spec.code.packages, packages);
  const auto* pool = first_with_module();
  if (pool && pool != first() && !pool->role.image.empty()) spec.image_installs_packages = true;
}

StringMap Pools::variables_in_every_pool(const Pool& chief) const {
  auto common = chief.role.env;
  for (const auto& pool : pools_) {
    if (!pool) continue;
    const auto& env = pool->role.env;
    std::erase_if(common, [&](const auto& variable) {
      return !env.contains(variable.first) || env.at(variable.first) != variable.second;
    });
  }
  return common;
}

void Pools::apply_to(JobSpecBuilder& builder) {
  if (pools_.size() > role_names().size())
    throw usage_error("there are at most four pools: chief, worker, ps and evaluator");
  const auto* chief = first();
  if (!chief) throw usage_error("the first pool holds the chief, and cannot be empty");

  auto& spec = builder.spec;
  builder.roles.clear();
  builder.roles_are_pools = true;
  make_job_run(spec, *chief);
  const auto* module_pool = first_with_module();
  const auto& packages = module_pool ? module_pool->packages : chief->packages;
  if (!packages.empty() && chief->packages.empty()) add_packages(spec, packages);

  for (const auto& [name, value] : common_env_) spec.env.erase(name);
  common_env_ = variables_in_every_pool(*chief);
  for (const auto& [name, value] : common_env_) spec.env[name] = value;

  for (std::size_t position = 0; position < pools_.size(); ++position) {
    const auto& pool = pools_[position];
    if (!pool) continue;
    if (runs_module(*pool) && pool->packages != packages) {
      throw usage_error("the pools name different packages", "give every pool the same packageUris");
    }
    if (position > 0 && pool->tpu) {
      throw usage_error("only the first pool can have a TPU", "request more slices with --num-slices");
    }

    const auto kind = parse_role(role_names()[position]);
    spec.roles[kind] = as_override(pool->role, spec, common_env_);
    if (pool->role.size.accelerator.count > 0) builder.roles.keep_gpus(kind);
    for (const auto& mount : pool->mounts) spec.mounts.push_back(mount);
  }
}

}  // namespace train::cli
