#include "core/catalog/google_settings.hpp"

#include <algorithm>
#include <array>

#include "core/base/units.hpp"

namespace train {
namespace {

using enum GoogleSetting::Type;

constexpr auto kSettings = std::to_array<GoogleSetting>({
    {"serviceAccount", text, true},
    {"network", text, true},
    {"kmsKeyName", text, true},
    {"reservedIpRanges", texts, true},
    {"pscInterfaceConfig", map, true},
    {"protectedArtifactLocationId", text, true},
    {"maxWaitTime", duration, true},
    {"enableWebAccess", boolean, false},
    {"enableDashboardAccess", boolean, false},
    {"persistentResourceId", text, false},
    {"tensorboard", text, false},
    {"experiment", text, false},
    {"experimentRun", text, false},
    {"models", texts, false},
    {"priority", integer, false},
    {"flexStart", boolean, false},
    {"restartJobOnWorkerRestart", boolean, false},
    {"resilientToWorkerRestart", boolean, false},
    {"disableRetries", boolean, false},
});

Value typed(GoogleSetting::Type type, const Field& field) {
  switch (type) {
    case text: return field.text();
    case boolean: return field.boolean();
    case integer: return field.integer(0, 1000);
    case duration: return std::to_string(field.parsed(parse_duration).count()) + "s";
    case texts: return field.texts();
    case map: return field.members().empty() ? Value() : field.value();
  }
  return {};
}

}  // namespace

std::span<const GoogleSetting> google_settings() { return kSettings; }

Strings vertex_job_keys() {
  return split(
      "serviceAccount network reservedIpRanges pscInterfaceConfig tensorboard experiment experimentRun models "
      "persistentResourceId protectedArtifactLocationId enableWebAccess enableDashboardAccess",
      " ");
}

void read_google_setting(Value& settings, std::string_view key, const Field& field) {
  const auto* setting = std::ranges::find(kSettings, key, &GoogleSetting::key);
  if (setting == kSettings.end()) throw Error(ErrorKind::bug, "no Google setting is called " + std::string(key));
  settings.erase(key);
  settings.set_if(key, typed(setting->type, field));
}

}  // namespace train
