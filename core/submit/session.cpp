#include "core/submit/session.hpp"

#include <utility>

namespace train {

Session::Session(const Backend& backend, SettingValues values, Context& context)
    : backend_(backend), values_(std::move(values)), context_(context) {}

StringMap Session::identifying_settings() const {
  StringMap settings;
  for (const auto* setting : info().settings) {
    if (!setting->identifies || !values_.has(*setting)) continue;
    settings.emplace(setting->name, join(values_.all(*setting), "\n"));
  }
  return settings;
}

ConfiguredBackend& Session::backend() {
  if (!configured_) configured_ = backend_.configure(values_, context_);
  return *configured_;
}

}  // namespace train
