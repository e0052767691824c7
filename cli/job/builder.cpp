#include "cli/job/builder.hpp"

#include <fmt/format.h>

#include "core/catalog/accelerators.hpp"
#include "core/catalog/machines.hpp"

namespace train::cli {
namespace {

struct TierRole {
  RoleKind kind;
  int replicas;
  std::string_view machine;
};

std::vector<TierRole> roles_of_tier(const std::string& tier) {
  using enum RoleKind;
  if (tier == "standard-1") return {{chief, 1, "n1-highcpu-8"}, {worker, 4, "n1-highcpu-8"}, {ps, 3, "n1-standard-4"}};
  if (tier == "premium-1")
    return {{chief, 1, "n1-highcpu-16"}, {worker, 19, "n1-highcpu-16"}, {ps, 11, "n1-highmem-8"}};
  if (tier == "basic-gpu") return {{chief, 1, "standard_gpu"}};
  if (tier == "basic-tpu") return {{chief, 1, "n1-standard-4"}, {worker, 1, "cloud_tpu"}};
  return {{chief, 1, "n1-standard-4"}};
}

}  // namespace

std::optional<Tpu> tpu_of_accelerator(std::string_view accelerator, int cores) {
  static const StringMap kGenerations{{"tpu-v2", "v2"},     {"tpu-v2-pod", "v2"}, {"tpu-v3", "v3"},
                                      {"tpu-v3-pod", "v3"}, {"tpu-v4-pod", "v4"}, {"tpu-v5-litepod", "v5litepod"}};
  const auto name = replace_all(lower(accelerator), "_", "-");
  if (!name.starts_with("tpu")) return std::nullopt;
  Strings known;
  for (const auto& [key, generation] : kGenerations) known.push_back(key);
  const auto& generation = kGenerations.at(parse_choice(name, known));
  return Tpu{.type = cores > 0 ? fmt::format("{}-{}", generation, cores) : generation};
}

Role& Draft::role(RoleKind kind) {
  return spec.roles.try_emplace(kind, Role{.replicas = kind == RoleKind::chief ? 1 : 0}).first->second;
}

void Draft::set_tier(std::string_view tier) {
  const auto name = parse_choice(tier, {"basic", "standard-1", "premium-1", "basic-gpu", "basic-tpu", "custom"});
  if (name == "custom") return;
  if (!spec.roles.empty())
    notices.note(fmt::format("the tier {} replaces the machines and counts given before it", name));
  if (std::exchange(worker_is_tpu, false)) spec.tpu.reset();
  attached_gpus.clear();
  nodes.reset();
  for (auto& [kind, old] : spec.roles) {
    old.replicas = 0;
    old.size = {};
  }
  for (const auto& [kind, replicas, machine] : roles_of_tier(name)) {
    set_machine(kind, machine);
    role(kind).replicas = replicas;
  }
}

void Draft::set_machine(RoleKind kind, std::string_view machine_type) {
  if (replace_all(lower(machine_type), "-", "_") == "cloud_tpu") {
    if (kind != RoleKind::worker) throw usage_error("only the worker can be a cloud_tpu");
    if (!std::exchange(worker_is_tpu, true)) spec.tpu = Tpu{.type = "v2-8"};
    return;
  }
  if (kind == RoleKind::worker && std::exchange(worker_is_tpu, false)) spec.tpu.reset();
  const auto machine = resolve_machine_type(machine_type);
  auto& size = role(kind).size;
  size.machine_type = machine.machine_type;
  if (in_target) target_machines.insert(size.machine_type);
  if (machine.accelerator.count > 0 || !attached_gpus.contains(kind)) size.accelerator = machine.accelerator;
}

void Draft::set_count(RoleKind kind, int replicas) {
  role(kind).replicas = replicas;
  sized_like_chief.insert(kind);
  if (kind == RoleKind::worker) nodes.reset();
}

void Draft::set_accelerator(RoleKind kind, std::string_view type, int count) {
  if (auto tpu = tpu_of_accelerator(type, count)) {
    if (kind != RoleKind::worker) throw usage_error("only the worker can have a TPU", "or ask for it with --tpu");
    if (spec.tpu) tpu->tf_version = spec.tpu->tf_version;
    spec.tpu = std::move(tpu);
    worker_is_tpu = true;
    return;
  }
  role(kind).size.accelerator = {parse_gpu_type(type), count};
  attached_gpus.insert(kind);
}

void Draft::set_args(Strings args) {
  spec.args = std::move(args);
  for (auto& [kind, each] : spec.roles) {
    // Vertex's flags reach every pool. Elsewhere, a role with a program of its own keeps the arguments for it.
    if (!pools.empty() || !each.program) each.args.reset();
  }
}

void Draft::forget_roles() {
  spec.roles.clear();
  spec.tpu.reset();
  attached_gpus.clear();
  sized_like_chief.clear();
  nodes.reset();
  has_chief = true;
  worker_is_tpu = false;
}

void Draft::use_pools() {
  if (pools.size() > role_names().size())
    throw usage_error("there are at most four pools: chief, worker, ps and evaluator");
  if (pools.empty() || !pools[0]) throw usage_error("the first pool holds the chief, and cannot be empty");
  const auto& first = *pools[0];
  forget_roles();
  for (const auto& [name, value] : pool_env) spec.env.erase(name);
  pool_env = first.role.env;
  for (const auto& pool : pools) {
    if (!pool) continue;
    std::erase_if(pool_env, [&](const auto& entry) {
      return !pool->role.env.contains(entry.first) || pool->role.env.at(entry.first) != entry.second;
    });
    if (pool->packages != first.packages)
      throw usage_error("the pools name different packages", "give every pool the same packageUris");
    for (const auto& mount : pool->mounts) put_by_path(spec.mounts, mount);
  }
  for (const auto& [name, value] : pool_env) spec.env[name] = value;
  if (!first.role.image.empty()) spec.image = first.role.image;
  spec.program = first.role.program.value_or(Program());
  spec.args = first.role.args.value_or(Strings());
  spec.code.packages = first.packages;
  spec.image_installs_packages = !first.role.image.empty() && spec.program.kind == Program::Kind::module;
  spec.tpu = first.tpu;
  for (std::size_t index = 0; index < pools.size(); ++index) {
    const auto& pool = pools[index];
    if (!pool) continue;
    if (index > 0 && pool->tpu)
      throw usage_error("only the first pool can have a TPU", "ask for more slices with --num-slices");
    auto own = pool->role;
    if (own.image == spec.image) own.image.clear();
    own.program = own.program.value_or(Program());
    own.args = own.args.value_or(Strings());
    if (own.program == spec.program) own.program.reset();
    if (own.args == spec.args) own.args.reset();
    std::erase_if(own.env, [&](const auto& entry) { return pool_env.contains(entry.first); });
    if (own.size.accelerator.count > 0) attached_gpus.insert(static_cast<RoleKind>(index));
    spec.roles[static_cast<RoleKind>(index)] = std::move(own);
  }
}

}  // namespace train::cli
