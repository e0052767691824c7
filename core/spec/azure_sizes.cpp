#include "core/spec/azure_sizes.hpp"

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

}  // namespace train
