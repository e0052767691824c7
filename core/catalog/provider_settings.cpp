#include "core/catalog/provider_settings.hpp"

#include <fmt/format.h>

#include "core/catalog/google_settings.hpp"

namespace train {
namespace {

constexpr std::string_view kFlexStartSettingKey = "flexStart";

std::string provider_setting_name(const std::string& key) {
  static const StringMap kFlagsByKey{
      {"serviceAccount", "--service-account"},
      {"kmsKeyName", "--kms-key"},
      {"network", "--network"},
      {"enableWebAccess", "--enable-web-access"},
      {"enableDashboardAccess", "--enable-dashboard-access"},
      {"persistentResourceId", "--persistent-resource-id"},
  };
  const auto flag = lookup(kFlagsByKey, key);
  return flag.empty() ? key : fmt::format("{} ({})", flag, key);
}

}  // namespace

std::vector<ProviderSetting> list_provider_settings(const Value& settings) {
  std::vector<ProviderSetting> found;
  for (const auto& setting : google_settings()) {
    if (!settings.has(setting.key) || setting.key == kFlexStartSettingKey) continue;
    found.push_back({provider_setting_name(std::string(setting.key)), setting.essential});
  }
  return found;
}

bool requests_flex_start(const Value& settings) { return settings.has(kFlexStartSettingKey); }

}  // namespace train
