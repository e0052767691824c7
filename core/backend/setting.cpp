#include "core/backend/setting.hpp"

#include <fmt/format.h>

#include "core/base/error.hpp"

namespace train {

void SettingValues::put(const Setting& setting, const std::string& value) {
  auto& values = values_[setting.name];
  if (!setting.repeats) values.clear();
  add_once(values, value);
}

std::string SettingValues::get(const Setting& setting, const std::string& otherwise) const {
  if (!has(setting)) return otherwise;
  return values_.at(setting.name).back();
}

Strings SettingValues::all(const Setting& setting) const {
  if (!has(setting)) return {};
  return values_.at(setting.name);
}

std::string SettingValues::require(const Setting& setting, const std::string& otherwise) const {
  auto value = get(setting, otherwise);
  if (value.empty()) {
    throw usage_error(fmt::format("this backend needs --{} {}", setting.name, setting.placeholder),
                      fmt::format("give it as a flag or in a target: {}", setting.help));
  }
  return value;
}

Strings SettingValues::names() const {
  Strings result;
  for (const auto& [name, values] : values_) result.emplace_back(name);
  return result;
}

}  // namespace train
