#include "backends/common/azure/vm_sizes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/catalog/accelerators.hpp"
#include "core/catalog/machines.hpp"
#include "core/spec/replicas.hpp"

namespace train {
namespace {

constexpr const char* kK80 = "nvidia-tesla-k80";
constexpr const char* kP100 = "nvidia-tesla-p100";
constexpr const char* kV100 = "nvidia-tesla-v100";
constexpr const char* kT4 = "nvidia-tesla-t4";
constexpr const char* kA100 = "nvidia-tesla-a100";
constexpr const char* kA100With80Gb = "nvidia-a100-80gb";
constexpr const char* kH100 = "nvidia-h100-80gb";
constexpr const char* kH200 = "nvidia-h200-141gb";

// What a replica asks of its VM.
struct SizeRequest {
  Resources resources;
  int gpu_count = 0;
  // Empty for no GPU.
  std::string gpu_model;
  AzureEra era = AzureEra::today;
};

std::string requested_model(const Accelerator& gpus, AzureEra era) {
  if (gpus.count == 0) return {};
  if (!gpus.type.empty()) return gpu_model(gpus.type);
  return era == AzureEra::year_2018 ? "k80" : "t4";
}

// The model to use where Azure no longer offers `model`, never did, or offers it only in eights. Empty for none.
std::string substitute_for(const std::string& model) {
  static const StringMap kSubstitutes{
      {"k80", "t4"},
      {"p4", "t4"},
      {"p100", "t4"},
      {"l4", "t4"},
      {"v100", "a100-80gb"},
      {"a100", "a100-80gb"},
      {"h100-mega-80gb", "h100-80gb"},
  };
  return lookup(kSubstitutes, model);
}

bool has_suitable_gpus(const AzureSize& size, const SizeRequest& request) {
  if (size.gpus.count < request.gpu_count) return false;
  if (size.gpus.count == 0) return true;

  const auto model = gpu_model(size.gpus.type);
  if (request.era == AzureEra::year_2018) return size.retired && model == request.gpu_model;
  return !size.retired && (model == request.gpu_model || model == substitute_for(request.gpu_model));
}

bool has_enough_cpu_and_memory(const AzureSize& size, const SizeRequest& request) {
  const std::int64_t millicpus = std::int64_t{size.cpus} * 1000;
  return millicpus >= request.resources.millicpus && size.memory_gib * kGiB >= request.resources.memory_bytes;
}

// Lower is better. GPUs are what a VM costs, so their number counts first.
auto preference(const AzureSize& size, const SizeRequest& request) {
  const bool is_substitute = gpu_model(size.gpus.type) != request.gpu_model;
  const bool is_too_small = !has_enough_cpu_and_memory(size, request);
  // The smallest of the sizes that are large enough, or else the largest of those that are not.
  const int direction = is_too_small ? -1 : 1;
  return std::tuple(size.gpus.count, is_substitute, is_too_small, direction * size.cpus, direction * size.memory_gib);
}

// "n1-standard-8 with 1 x nvidia-tesla-k80".
std::string describe_request(const Size& size) {
  const auto& gpus = size.accelerator;
  Strings parts;
  if (!size.machine_type.empty()) parts.push_back(size.machine_type);
  if (gpus.count > 0) parts.push_back(fmt::format("{} x {}", gpus.count, gpus.type.empty() ? "GPU" : gpus.type));
  return parts.empty() ? "the job" : join(parts, " with ");
}

// "Standard_NC6 (6 CPUs, 56 GiB, 1 x nvidia-tesla-k80)".
std::string describe_size(const AzureSize& size) {
  auto contents = fmt::format("{} CPUs, {} GiB", size.cpus, size.memory_gib);
  if (size.gpus.count > 0) contents += fmt::format(", {} x {}", size.gpus.count, size.gpus.type);
  return fmt::format("{} ({})", size.name, contents);
}

}  // namespace

// https://learn.microsoft.com/azure/virtual-machines/sizes/overview
const std::vector<AzureSize>& azure_sizes() {
  static const std::vector<AzureSize> kSizes{
      // Compute optimised (F), general purpose (D) and memory optimised (E).
      {.name = "Standard_F2s_v2", .cpus = 2, .memory_gib = 4},
      {.name = "Standard_D2s_v3", .cpus = 2, .memory_gib = 8},
      {.name = "Standard_E2s_v3", .cpus = 2, .memory_gib = 16},
      {.name = "Standard_F4s_v2", .cpus = 4, .memory_gib = 8},
      {.name = "Standard_D4s_v3", .cpus = 4, .memory_gib = 16},
      {.name = "Standard_E4s_v3", .cpus = 4, .memory_gib = 32},
      {.name = "Standard_F8s_v2", .cpus = 8, .memory_gib = 16},
      {.name = "Standard_D8s_v3", .cpus = 8, .memory_gib = 32},
      {.name = "Standard_E8s_v3", .cpus = 8, .memory_gib = 64},
      {.name = "Standard_F16s_v2", .cpus = 16, .memory_gib = 32},
      {.name = "Standard_D16s_v3", .cpus = 16, .memory_gib = 64},
      {.name = "Standard_E16s_v3", .cpus = 16, .memory_gib = 128},
      {.name = "Standard_F32s_v2", .cpus = 32, .memory_gib = 64},
      {.name = "Standard_D32s_v3", .cpus = 32, .memory_gib = 128},
      {.name = "Standard_E32s_v3", .cpus = 32, .memory_gib = 256},
      {.name = "Standard_F64s_v2", .cpus = 64, .memory_gib = 128},
      {.name = "Standard_D64s_v3", .cpus = 64, .memory_gib = 256},
      {.name = "Standard_E64s_v3", .cpus = 64, .memory_gib = 432},

      // The GPU sizes of 2018.
      {.name = "Standard_NC6", .cpus = 6, .memory_gib = 56, .gpus = {kK80, 1}, .retired = true},
      {.name = "Standard_NC12", .cpus = 12, .memory_gib = 112, .gpus = {kK80, 2}, .retired = true},
      {.name = "Standard_NC24", .cpus = 24, .memory_gib = 224, .gpus = {kK80, 4}, .retired = true},
      {.name = "Standard_NC6s_v2", .cpus = 6, .memory_gib = 112, .gpus = {kP100, 1}, .retired = true},
      {.name = "Standard_NC12s_v2", .cpus = 12, .memory_gib = 224, .gpus = {kP100, 2}, .retired = true},
      {.name = "Standard_NC24s_v2", .cpus = 24, .memory_gib = 448, .gpus = {kP100, 4}, .retired = true},
      {.name = "Standard_NC6s_v3", .cpus = 6, .memory_gib = 112, .gpus = {kV100, 1}, .retired = true},
      {.name = "Standard_NC12s_v3", .cpus = 12, .memory_gib = 224, .gpus = {kV100, 2}, .retired = true},
      {.name = "Standard_NC24s_v3", .cpus = 24, .memory_gib = 448, .gpus = {kV100, 4}, .retired = true},

      // Today's GPU sizes.
      {.name = "Standard_ND40rs_v2", .cpus = 40, .memory_gib = 672, .gpus = {kV100, 8}},
      {.name = "Standard_NC4as_T4_v3", .cpus = 4, .memory_gib = 28, .gpus = {kT4, 1}},
      {.name = "Standard_NC8as_T4_v3", .cpus = 8, .memory_gib = 56, .gpus = {kT4, 1}},
      {.name = "Standard_NC16as_T4_v3", .cpus = 16, .memory_gib = 110, .gpus = {kT4, 1}},
      {.name = "Standard_NC64as_T4_v3", .cpus = 64, .memory_gib = 440, .gpus = {kT4, 4}},
      {.name = "Standard_ND96asr_v4", .cpus = 96, .memory_gib = 900, .gpus = {kA100, 8}},
      {.name = "Standard_NC24ads_A100_v4", .cpus = 24, .memory_gib = 220, .gpus = {kA100With80Gb, 1}},
      {.name = "Standard_NC48ads_A100_v4", .cpus = 48, .memory_gib = 440, .gpus = {kA100With80Gb, 2}},
      {.name = "Standard_NC96ads_A100_v4", .cpus = 96, .memory_gib = 880, .gpus = {kA100With80Gb, 4}},
      {.name = "Standard_ND96amsr_A100_v4", .cpus = 96, .memory_gib = 1900, .gpus = {kA100With80Gb, 8}},
      {.name = "Standard_NC40ads_H100_v5", .cpus = 40, .memory_gib = 320, .gpus = {kH100, 1}},
      {.name = "Standard_NC80adis_H100_v5", .cpus = 80, .memory_gib = 640, .gpus = {kH100, 2}},
      {.name = "Standard_ND96isr_H100_v5", .cpus = 96, .memory_gib = 1900, .gpus = {kH100, 8}},
      {.name = "Standard_ND96isr_H200_v5", .cpus = 96, .memory_gib = 1850, .gpus = {kH200, 8}},
  };
  return kSizes;
}

const AzureSize& choose_azure_size(const Size& size, AzureEra era, Notices& notices) {
  const SizeRequest request{.resources = machine_resources(size),
                            .gpu_count = size.accelerator.count,
                            .gpu_model = requested_model(size.accelerator, era),
                            .era = era};

  const AzureSize* best = nullptr;
  for (const auto& candidate : azure_sizes()) {
    if (!has_suitable_gpus(candidate, request)) continue;
    if (!best || preference(candidate, request) < preference(*best, request)) best = &candidate;
  }
  if (!best) {
    throw usage_error(fmt::format("no known VM size has {} x {}", request.gpu_count, request.gpu_model),
                      "give --vm-size, or another GPU type");
  }

  const auto message = fmt::format("{} runs as {}", describe_request(size), describe_size(*best));
  if (has_enough_cpu_and_memory(*best, request)) {
    notices.note(message);
  } else {
    notices.warn(message + ", which has less CPU or memory than was asked for; --vm-size chooses another");
  }
  return *best;
}

void check_azure_size(const std::string& name, const Accelerator& gpus, AzureEra era, Notices& notices) {
  const auto& sizes = azure_sizes();
  const auto size = std::ranges::find_if(sizes, [&](const AzureSize& each) { return lower(each.name) == lower(name); });
  // Azure has many more sizes than the table.
  if (size == sizes.end()) return;

  if (size->gpus.count < gpus.count) {
    throw usage_error(fmt::format("--vm-size {} has {}, and a replica asks for {}", name,
                                  count_of(size->gpus.count, "GPU"), gpus.count),
                      "choose a larger size, or leave it out");
  }
  if (size->retired && era == AzureEra::today) notices.warn(fmt::format("Azure has retired the VM size {}", name));
}

int node_count(const JobSpec& spec) {
  const int parameter_servers = replica_count(spec, RoleKind::ps);
  return std::max(replica_count(spec) - parameter_servers, parameter_servers);
}

}  // namespace train
