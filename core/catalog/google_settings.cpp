#include "core/catalog/google_settings.hpp"

#include <algorithm>
#include <array>

#include "core/base/units.hpp"

namespace train {
namespace {

using SettingType = GoogleSetting::Type;

// A job file lists them in this order, and digests hash that, so add new ones at the end.
constexpr auto kGoogleSettings = std::to_array<GoogleSetting>({
    {.key = "serviceAccount", .type = SettingType::text, .essential = true},
    {.key = "network", .type = SettingType::text, .essential = true},
    {.key = "kmsKeyName", .type = SettingType::text, .essential = true},
    {.key = "reservedIpRanges", .type = SettingType::texts, .essential = true},
    {.key = "pscInterfaceConfig", .type = SettingType::map, .essential = true},
    {.key = "protectedArtifactLocationId", .type = SettingType::text, .essential = true},
    {.key = "maxWaitTime", .type = SettingType::duration, .essential = true},
    {.key = "enableWebAccess", .type = SettingType::boolean},
    {.key = "enableDashboardAccess", .type = SettingType::boolean},
    {.key = "persistentResourceId", .type = SettingType::text},
    {.key = "tensorboard", .type = SettingType::text},
    {.key = "experiment", .type = SettingType::text},
    {.key = "experimentRun", .type = SettingType::text},
    {.key = "models", .type = SettingType::texts},
    {.key = "priority", .type = SettingType::integer},
    {.key = "flexStart", .type = SettingType::boolean},
    {.key = "restartJobOnWorkerRestart", .type = SettingType::boolean},
    {.key = "resilientToWorkerRestart", .type = SettingType::boolean},
    {.key = "disableRetries", .type = SettingType::boolean},
});

// The only integer setting is the priority.
constexpr int kHighestPriority = 1000;

// Gives the value in the form that Google's APIs expect.
Value read_setting_value(SettingType type, const Field& field) {
  switch (type) {
    case SettingType::text: return field.text();
    case SettingType::boolean: return field.boolean();
    case SettingType::integer: return field.integer(0, kHighestPriority);
    case SettingType::duration: return std::to_string(field.parsed(parse_duration).count()) + "s";
    case SettingType::texts: return field.texts();
    case SettingType::map: return field.members().empty() ? Value() : field.value();
  }
  return {};
}

}  // namespace

std::span<const GoogleSetting> google_settings() { return kGoogleSettings; }

Strings vertex_job_keys() {
  return {"serviceAccount",       "network",
          "reservedIpRanges",     "pscInterfaceConfig",
          "tensorboard",          "experiment",
          "experimentRun",        "models",
          "persistentResourceId", "protectedArtifactLocationId",
          "enableWebAccess",      "enableDashboardAccess"};
}

void read_google_setting(Value& settings, std::string_view key, const Field& field) {
  const auto setting = std::ranges::find(kGoogleSettings, key, &GoogleSetting::key);
  if (setting == kGoogleSettings.end()) throw Error(ErrorKind::bug, "no Google setting is called " + std::string(key));

  // A false or empty value removes an earlier one.
  settings.erase(key);
  settings.set_unless_empty(key, read_setting_value(setting->type, field));
}

}  // namespace train
