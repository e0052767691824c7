#include "core/catalog/accelerators.hpp"

#include <fmt/format.h>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace train {
namespace {

const Strings& gpu_types() {
  static const Strings kTypes{"nvidia-tesla-k80", "nvidia-tesla-p4",       "nvidia-tesla-p100", "nvidia-tesla-v100",
                              "nvidia-tesla-t4",  "nvidia-tesla-a100",     "nvidia-a100-80gb",  "nvidia-l4",
                              "nvidia-h100-80gb", "nvidia-h100-mega-80gb", "nvidia-h200-141gb", "nvidia-b200",
                              "nvidia-gb200",     "nvidia-rtx-pro-6000"};
  return kTypes;
}

Error unknown_gpu_type(std::string_view name, bool has_vendor_prefix) {
  // Suggest names in the form that the user has typed.
  Strings candidates;
  for (const auto& type : gpu_types()) candidates.push_back(has_vendor_prefix ? type : gpu_model(type));
  return usage_error(fmt::format("unknown GPU type '{}'", name), suggest(name, candidates));
}

}  // namespace

std::string gpu_model(std::string_view type) {
  for (const std::string_view prefix : {"nvidia-", "tesla-"}) {
    if (type.starts_with(prefix)) type.remove_prefix(prefix.size());
  }
  return std::string(type);
}

Strings gpu_models() {
  Strings models;
  for (const auto& type : gpu_types()) models.push_back(gpu_model(type));
  return models;
}

std::string parse_gpu_type(std::string_view name) {
  static const StringMap kAliases{{"h100", "h100-80gb"}, {"h200", "h200-141gb"}, {"a100-40gb", "a100"}};
  auto model = gpu_model(kebab_case(name));
  if (kAliases.contains(model)) model = kAliases.at(model);

  for (const auto& type : gpu_types()) {
    if (gpu_model(type) == model) return type;
  }
  const bool has_vendor_prefix = model.size() < name.size();
  throw unknown_gpu_type(name, has_vendor_prefix);
}

std::optional<std::string> gpu_successor(std::string_view type) {
  if (type == "nvidia-tesla-k80") return "nvidia-tesla-t4";
  return std::nullopt;
}

}  // namespace train
