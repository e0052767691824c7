#include "core/catalog/machines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/base/error.hpp"

namespace train {
namespace {

struct LegacyName {
  std::string_view name;
  std::string_view machine;
  std::string_view gpu;
  int gpus = 0;
};

constexpr auto kLegacyNames = std::to_array<LegacyName>({
    {"standard", "n1-standard-4"},
    {"large_model", "n1-highmem-8"},
    {"complex_model_s", "n1-highcpu-8"},
    {"complex_model_m", "n1-highcpu-16"},
    {"complex_model_l", "n1-highcpu-32"},
    {"standard_gpu", "n1-standard-8", "nvidia-tesla-k80", 1},
    {"complex_model_m_gpu", "n1-standard-16", "nvidia-tesla-k80", 4},
    {"complex_model_l_gpu", "n1-standard-32", "nvidia-tesla-k80", 8},
    {"standard_p100", "n1-standard-8", "nvidia-tesla-p100", 1},
    {"complex_model_m_p100", "n1-standard-16", "nvidia-tesla-p100", 4},
    {"standard_v100", "n1-standard-8", "nvidia-tesla-v100", 1},
    {"large_model_v100", "n1-highmem-8", "nvidia-tesla-v100", 1},
    {"complex_model_m_v100", "n1-standard-16", "nvidia-tesla-v100", 4},
    {"complex_model_l_v100", "n1-standard-32", "nvidia-tesla-v100", 8},
});

std::vector<Machine> make_catalogue() {
  std::vector<Machine> all;
  const auto add = [&](std::string name, int cpus, double gib, Accelerator built_in = {}) {
    all.push_back({std::move(name), cpus, static_cast<std::int64_t>(gib * 1024) * kMiB, std::move(built_in)});
  };
  const auto add_series = [&](std::string_view series, double gib_per_cpu, const std::vector<int>& sizes) {
    for (const int cpus : sizes) add(fmt::format("{}-{}", series, cpus), cpus, gib_per_cpu * cpus);
  };
  add_series("n1-standard", 3.75, {1, 2, 4, 8, 16, 32, 64, 96});
  add_series("n1-highmem", 6.5, {2, 4, 8, 16, 32, 64, 96});
  add_series("n1-highcpu", 0.9, {2, 4, 8, 16, 32, 64, 96});
  add_series("n2-standard", 4, {2, 4, 8, 16, 32, 48, 64, 80, 96, 128});
  add_series("n2-highmem", 8, {2, 4, 8, 16, 32, 48, 64, 80, 96});
  add("n2-highmem-128", 128, 864);
  add_series("n2-highcpu", 1, {2, 4, 8, 16, 32, 48, 64, 80, 96});
  add_series("e2-standard", 4, {2, 4, 8, 16, 32});
  add_series("e2-highmem", 8, {2, 4, 8, 16});
  add_series("e2-highcpu", 1, {2, 4, 8, 16, 32});
  add_series("c2-standard", 4, {4, 8, 16, 30, 60});
  for (const int gpus : {1, 2, 4, 8}) {
    add(fmt::format("a2-highgpu-{}g", gpus), 12 * gpus, 85.0 * gpus, {"nvidia-tesla-a100", gpus});
    add(fmt::format("a2-ultragpu-{}g", gpus), 12 * gpus, 170.0 * gpus, {"nvidia-a100-80gb", gpus});
    add(fmt::format("a3-highgpu-{}g", gpus), 26 * gpus, 234.0 * gpus, {"nvidia-h100-80gb", gpus});
  }
  add("a2-megagpu-16g", 96, 1360, {"nvidia-tesla-a100", 16});
  add("a3-megagpu-8g", 208, 1872, {"nvidia-h100-mega-80gb", 8});
  add("a3-edgegpu-8g", 208, 1872, {"nvidia-h100-80gb", 8});
  add("a3-ultragpu-8g", 224, 2952, {"nvidia-h200-141gb", 8});
  for (const int cpus : {4, 8, 12, 16, 24, 32, 48, 96}) {
    add(fmt::format("g2-standard-{}", cpus), cpus, 4.0 * cpus, {"nvidia-l4", cpus % 24 == 0 ? cpus / 12 : 1});
  }
  return all;
}

// A node keeps part of itself for the system, the kubelet and daemon pods. The share falls with its size.
Resources fit_for_pod(const Machine& machine) {
  const std::int64_t cpu = machine.cpus * std::int64_t{1000};
  const auto kept_cpu = std::clamp<std::int64_t>(cpu / 2, 0, 800) + cpu / 40;
  const auto memory = machine.memory_bytes;
  const auto kept_memory = std::min(memory * 6 / 10, std::min(memory, 16 * kGiB) / 8 + memory / 10 + kGiB);
  constexpr auto kStep = 256 * kMiB;
  return {(cpu - kept_cpu) / 100 * 100, (memory - kept_memory) / kStep * kStep};
}

Resources with_explicit_sizes(Resources resources, const Size& size) {
  if (size.millicpus > 0) resources.millicpus = size.millicpus;
  if (size.memory_bytes > 0) resources.memory_bytes = size.memory_bytes;
  return resources;
}

}  // namespace

const std::vector<Machine>& machines() {
  static const auto kAll = make_catalogue();
  return kAll;
}

const Machine& find_machine(std::string_view name) {
  const auto found = std::ranges::find(machines(), lower(name), &Machine::name);
  if (found != machines().end()) return *found;
  Strings known;
  for (const auto& machine : machines()) known.push_back(machine.name);
  for (const auto& legacy : kLegacyNames) known.emplace_back(legacy.name);
  throw usage_error(fmt::format("unknown machine type '{}'", name),
                    nearest(name, known) ? suggest(name, known) : "give the size with --cpu, --memory and --gpu");
}

Size resolve_machine_type(std::string_view name) {
  const auto* legacy = std::ranges::find(kLegacyNames, replace_all(lower(name), "-", "_"), &LegacyName::name);
  if (legacy != kLegacyNames.end()) {
    return {.machine_type = std::string(legacy->machine), .accelerator = {std::string(legacy->gpu), legacy->gpus}};
  }
  const auto& machine = find_machine(name);
  return {.machine_type = machine.name, .accelerator = machine.built_in};
}

Resources whole_resources(const Size& size) {
  if (size.machine_type.empty()) return with_explicit_sizes({}, size);
  const auto& machine = find_machine(size.machine_type);
  return with_explicit_sizes({machine.cpus * std::int64_t{1000}, machine.memory_bytes}, size);
}

Resources pod_resources(const Size& size) {
  return with_explicit_sizes(size.machine_type.empty() ? Resources{} : fit_for_pod(find_machine(size.machine_type)),
                             size);
}

}  // namespace train
