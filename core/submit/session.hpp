#pragma once

#include <memory>
#include <string>

#include "core/backend/backend.hpp"
#include "core/backend/context.hpp"

namespace train {

// One backend with the user's settings for it: where jobs are submitted to, and looked up.
// While it lives, the context's stores reach that backend's volumes. Of two sessions, they use the one that was made,
// or asked for its service, last.
class Session {
 public:
  // `backend` and `context` must outlive this.
  Session(const Backend& backend, SettingValues values, Context& context);
  Session(Session&& other) noexcept;
  ~Session();

  [[nodiscard]] const BackendInfo& info() const;
  [[nodiscard]] Context& context() const;
  // The settings that count towards a job's digest, by flag.
  [[nodiscard]] StringMap identifying_settings() const;
  [[nodiscard]] const SettingValues& settings() const;
  // The services that it has given out are gone afterwards.
  void replace_settings(SettingValues values);
  // The image to reach volumes with, unless a setting names another. An empty one changes nothing.
  void set_job_image(const std::string& image);

  // Parses the settings when first called, so that a mistake in the job is reported before a missing setting.
  ConfiguredBackend& backend();
  // The backend's service, with what `extend_service` has added.
  JobService& service();
  JobService& own_service();
  using MakeService = std::unique_ptr<JobService> (*)(Session& session);
  void extend_service(MakeService make);

 private:
  // Stays in place when the session is moved, for the stores to refer to.
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace train
