#pragma once

#include <memory>

#include "core/backend/backend.hpp"
#include "core/backend/context.hpp"

namespace train {

// One backend with the user's settings for it: where jobs are submitted to, and looked up.
class Session {
 public:
  // `backend` and `context` must outlive this.
  Session(const Backend& backend, SettingValues values, Context& context);

  [[nodiscard]] const BackendInfo& info() const { return backend_.info(); }
  [[nodiscard]] Context& context() const { return context_; }
  // The settings that count towards a job's digest, by flag.
  [[nodiscard]] StringMap identifying_settings() const;

  // Parses the settings when first called, so that a mistake in the job is reported before a missing setting.
  ConfiguredBackend& backend();
  JobService& service() { return backend().service(); }

 private:
  const Backend& backend_;
  SettingValues values_;
  Context& context_;
  std::unique_ptr<ConfiguredBackend> configured_;
};

}  // namespace train
