#include "backends/common/azure/vm_sizes.hpp"
#include "core/base/error.hpp"
#include "core/catalog/accelerators.hpp"
#include "core/catalog/machines.hpp"

#include <fmt/format.h>

namespace train {
namespace {

std::vector<AzureSize> make_sizes() {
  std::vector<AzureSize> all;
  for (const int cpus : {2, 4, 8, 16, 32, 64}) {
    all.push_back({fmt::format("Standard_F{}s_v2", cpus), cpus, 2 * cpus});
    all.push_back({fmt::format("Standard_D{}s_v3", cpus), cpus, 4 * cpus});
    all.push_back({fmt::format("Standard_E{}s_v3", cpus), cpus, cpus == 64 ? 432 : 8 * cpus});
  }
  for (const int gpus : {1, 2, 4}) {
    all.push_back({fmt::format("Standard_NC{}", 6 * gpus), 6 * gpus, 56 * gpus, {"nvidia-tesla-k80", gpus}, true});
    all.push_back(
        {fmt::format("Standard_NC{}s_v2", 6 * gpus), 6 * gpus, 112 * gpus, {"nvidia-tesla-p100", gpus}, true});
    all.push_back(
        {fmt::format("Standard_NC{}s_v3", 6 * gpus), 6 * gpus, 112 * gpus, {"nvidia-tesla-v100", gpus}, true});
    all.push_back(
        {fmt::format("Standard_NC{}ads_A100_v4", 24 * gpus), 24 * gpus, 220 * gpus, {"nvidia-a100-80gb", gpus}});
  }
  all.insert(all.end(), {{"Standard_ND40rs_v2", 40, 672, {"nvidia-tesla-v100", 8}},
                         {"Standard_NC4as_T4_v3", 4, 28, {"nvidia-tesla-t4", 1}},
                         {"Standard_NC8as_T4_v3", 8, 56, {"nvidia-tesla-t4", 1}},
                         {"Standard_NC16as_T4_v3", 16, 110, {"nvidia-tesla-t4", 1}},
                         {"Standard_NC64as_T4_v3", 64, 440, {"nvidia-tesla-t4", 4}},
                         {"Standard_ND96asr_v4", 96, 900, {"nvidia-tesla-a100", 8}},
                         {"Standard_ND96amsr_A100_v4", 96, 1900, {"nvidia-a100-80gb", 8}},
                         {"Standard_NC40ads_H100_v5", 40, 320, {"nvidia-h100-80gb", 1}},
                         {"Standard_NC80adis_H100_v5", 80, 640, {"nvidia-h100-80gb", 2}},
                         {"Standard_ND96isr_H100_v5", 96, 1900, {"nvidia-h100-80gb", 8}},
                         {"Standard_ND96isr_H200_v5", 96, 1850, {"nvidia-h200-141gb", 8}}});
  return all;
}

}  // namespace

const std::vector<AzureSize>& azure_sizes() {
  static const auto kAll = make_sizes();
  return kAll;
}

const AzureSize& choose_azure_size(const Size& size, bool up_to_2018, Notices& notices) {
  static const StringMap kSuccessors{{"k80", "t4"},
                                     {"p4", "t4"},
                                     {"p100", "t4"},
                                     {"l4", "t4"},
                                     {"v100", "a100-80gb"},
                                     {"a100", "a100-80gb"},
                                     {"h100-mega-80gb", "h100-80gb"}};
  const auto& gpus = size.accelerator;
  const auto asked = gpus.count == 0 ? "" : !gpus.type.empty() ? gpu_model(gpus.type) : up_to_2018 ? "k80" : "t4";
  const auto wanted = whole_resources(size);
  const auto is_enough = [&](const AzureSize& each) {
    return each.cpus * 1000 >= wanted.millicpus && each.memory_gib * kGiB >= wanted.memory_bytes;
  };
  const auto rank = [&](const AzureSize& each) {
    const int sign = is_enough(each) ? 1 : -1;
    return std::tuple(each.gpus.count, gpu_model(each.gpus.type) != asked, !is_enough(each), sign * each.cpus,
                      sign * each.memory_gib);
  };
  const AzureSize* best = nullptr;
  for (const auto& each : azure_sizes()) {
    const auto model = gpu_model(each.gpus.type);
    const bool fits = model == asked || (!up_to_2018 && !model.empty() && model == lookup(kSuccessors, asked));
    if (fits && each.gpus.count >= gpus.count && (model.empty() || each.retired == up_to_2018) &&
        (!best || rank(each) < rank(*best)))
      best = &each;
  }
  if (!best)
    throw usage_error(fmt::format("no VM size is known here with {} x {}", gpus.count, asked),
                      "give --vm-size, or another GPU type");
  Strings parts;
  if (!size.machine_type.empty()) parts.push_back(size.machine_type);
  if (gpus.count > 0) parts.push_back(fmt::format("{} x {}", gpus.count, gpus.type.empty() ? "GPU" : gpus.type));
  auto message = fmt::format("{} runs as {} ({} CPUs, {} GiB{})", parts.empty() ? "the job" : join(parts, " with "),
                             best->name, best->cpus, best->memory_gib,
                             gpus.count == 0 ? "" : fmt::format(", {} x {}", best->gpus.count, best->gpus.type));
  is_enough(*best)
      ? notices.note(message)
      : notices.warn(message + ", which has less CPU or memory than was asked for; --vm-size chooses another");
  return *best;
}

void check_azure_size(const std::string& name, const Accelerator& gpus, bool up_to_2018, Notices& notices) {
  for (const auto& size : azure_sizes()) {
    if (lower(size.name) != lower(name)) continue;
    if (size.gpus.count < gpus.count) {
      throw usage_error(fmt::format("--vm-size {} has {}, and a replica asks for {}", name,
                                    count_of(size.gpus.count, "GPU"), gpus.count),
                        "choose a larger size, or leave it out");
    }
    if (size.retired && !up_to_2018) notices.warn(fmt::format("Azure has retired the VM size {}", name));
  }
}

}  // namespace train
