#include "cli/gcloud/machines.hpp"

#include <fmt/format.h>

#include <vector>

#include "core/base/error.hpp"
#include "core/catalog/accelerators.hpp"

namespace train::cli {
namespace {

struct TierRole {
  RoleKind kind;
  int replicas;
  std::string_view machine_type;
};

// https://cloud.google.com/ai-platform/training/docs/machine-types#scale_tiers
std::vector<TierRole> roles_of_tier(const std::string& tier) {
  using enum RoleKind;
  if (tier == "standard-1") return {{chief, 1, "n1-highcpu-8"}, {worker, 4, "n1-highcpu-8"}, {ps, 3, "n1-standard-4"}};
  if (tier == "premium-1") {
    return {{chief, 1, "n1-highcpu-16"}, {worker, 19, "n1-highcpu-16"}, {ps, 11, "n1-highmem-8"}};
  }
  if (tier == "basic-gpu") return {{chief, 1, "standard_gpu"}};
  if (tier == "basic-tpu") return {{chief, 1, "n1-standard-4"}, {worker, 1, "cloud_tpu"}};
  return {{chief, 1, "n1-standard-4"}};
}

}  // namespace

const Strings& scale_tier_names() {
  static const Strings kNames{"basic", "standard-1", "premium-1", "basic-gpu", "basic-tpu", "custom"};
  return kNames;
}

void set_scale_tier(JobSpecBuilder& builder, std::string_view tier) {
  const auto name = parse_choice(tier, scale_tier_names());
  if (name == "custom") return;
  if (!builder.spec.roles.empty()) {
    builder.notices.note(fmt::format("the tier {} replaces the machines and counts given before it", name));
  }

  builder.roles.reset_machines();
  for (const auto& [kind, replicas, machine_type] : roles_of_tier(name)) {
    set_role_machine(builder, kind, machine_type);
    builder.roles.role(kind).replicas = replicas;
  }
}

bool is_cloud_tpu(std::string_view machine_type) { return kebab_case(machine_type) == "cloud-tpu"; }

void set_role_machine(JobSpecBuilder& builder, RoleKind kind, std::string_view machine_type) {
  if (!is_cloud_tpu(machine_type)) {
    builder.roles.set_machine(kind, machine_type);
    return;
  }
  if (kind != RoleKind::worker) throw usage_error("only the worker can be a cloud_tpu");
  // AI Platform's default, until an accelerator names another.
  if (!builder.roles.worker_is_tpu()) builder.roles.make_worker_a_tpu({.type = "v2-8"});
}

void set_role_accelerator(JobSpecBuilder& builder, RoleKind kind, std::string_view type, int count) {
  auto tpu = tpu_of_accelerator(type, count);
  if (!tpu) {
    builder.roles.set_gpus(kind, {parse_gpu_type(type), count});
    return;
  }
  if (kind != RoleKind::worker) throw usage_error("only the worker can have a TPU", "or request it with --tpu");
  if (builder.spec.tpu) tpu->tf_version = builder.spec.tpu->tf_version;
  builder.roles.make_worker_a_tpu(*tpu);
}

std::optional<Tpu> tpu_of_accelerator(std::string_view accelerator, int cores) {
  static const StringMap kGenerations{{"tpu-v2", "v2"},     {"tpu-v2-pod", "v2"}, {"tpu-v3", "v3"},
                                      {"tpu-v3-pod", "v3"}, {"tpu-v4-pod", "v4"}, {"tpu-v5-litepod", "v5litepod"}};
  const auto name = kebab_case(accelerator);
  if (!name.starts_with("tpu")) return std::nullopt;

  Strings known;
  for (const auto& [key, generation] : kGenerations) known.push_back(key);
  const auto& generation = kGenerations.at(parse_choice(name, known));
  return Tpu{.type = cores > 0 ? fmt::format("{}-{}", generation, cores) : generation};
}

}  // namespace train::cli
