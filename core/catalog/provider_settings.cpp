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
    const std::string key(setting.key);
    found.push_back(
        {.name = provider_setting_name(key), .essential = setting.essential, .remedy = provider_setting_remedy(key)});
  }
  return found;
}

std::string provider_setting_remedy(const std::string& key) {
  if (key == "serviceAccount" || key == "maxWaitTime") return {};

  static const StringMap kOnKubernetes{
      {"reservationAffinity", "--node-selector chooses the reserved nodes"},
      {"gpuPartitionSize", "--node-selector chooses nodes with partitioned GPUs"},
      {"lustreMounts", "--mount source=pvc://NAME,path=DIR mounts a Lustre volume"},
  };
  auto remedy = fmt::format("only Vertex AI has {}: remove it, or use --backend vertex", key);
  if (kOnKubernetes.contains(key)) remedy += fmt::format(" (on Kubernetes, {})", kOnKubernetes.at(key));
  return remedy;
}

bool requests_flex_start(const Value& settings) { return settings[kFlexStartSettingKey].is_true(); }

}  // namespace train
