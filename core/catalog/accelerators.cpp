#include "core/catalog/accelerators.hpp"

#include <fmt/format.h>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace train {

std::string gpu_model(std::string_view type) {
  for (const std::string_view prefix : {"nvidia-", "tesla-"}) {
    if (type.starts_with(prefix)) type.remove_prefix(prefix.size());
  }
  return std::string(type);
}

std::string parse_gpu_type(std::string_view name) {
  static const Strings kTypes{"nvidia-tesla-k80", "nvidia-tesla-p4",       "nvidia-tesla-p100", "nvidia-tesla-v100",
                              "nvidia-tesla-t4",  "nvidia-tesla-a100",     "nvidia-a100-80gb",  "nvidia-l4",
                              "nvidia-h100-80gb", "nvidia-h100-mega-80gb", "nvidia-h200-141gb", "nvidia-b200",
                              "nvidia-gb200",     "nvidia-rtx-pro-6000"};
  static const StringMap kShortNames{{"h100", "h100-80gb"}, {"h200", "h200-141gb"}, {"a100-40gb", "a100"}};
  auto model = gpu_model(replace_all(lower(name), "_", "-"));
  if (kShortNames.contains(model)) model = kShortNames.at(model);
  Strings models;
  for (const auto& type : kTypes) {
    if (models.emplace_back(gpu_model(type)) == model) return type;
  }
  throw usage_error(fmt::format("unknown GPU type '{}'", name),
                    suggest(name, model.size() < name.size() ? kTypes : models));
}

std::optional<std::string> gpu_successor(std::string_view type) {
  if (type == "nvidia-tesla-k80") return "nvidia-tesla-t4";
  return std::nullopt;
}

}  // namespace train
