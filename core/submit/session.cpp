#include "core/submit/session.hpp"

#include <utility>

namespace train {

struct Session::State {
  const Backend& backend;
  SettingValues values;
  Context& context;
  std::unique_ptr<ConfiguredBackend> configured;
  std::string job_image;
  MakeService make_extended = nullptr;
  std::unique_ptr<JobService> extended;

  ConfiguredBackend& configure() {
    if (!configured) configured = backend.configure(values, context);
    return *configured;
  }

  void offer_volumes() {
    context.stores.set_volume_opener(
        [this](const Uri& root) { return configure().service().open_volume(root, job_image); });
  }
};

Session::Session(const Backend& backend, SettingValues values, Context& context)
    : state_(std::make_unique<State>(State{.backend = backend, .values = std::move(values), .context = context})) {
  state_->offer_volumes();
}

// The extended service refers to the session that it was made for.
Session::Session(Session&& other) noexcept : state_(std::move(other.state_)) { state_->extended.reset(); }

Session::~Session() {
  // They use the service.
  if (state_) state_->context.stores.close_volumes();
}

const BackendInfo& Session::info() const { return state_->backend.info_with(state_->values); }

Context& Session::context() const { return state_->context; }

StringMap Session::identifying_settings() const {
  StringMap settings;
  for (const auto* setting : info().settings) {
    if (!setting->identifies || !state_->values.has(*setting)) continue;
    settings.emplace(setting->name, join(state_->values.all(*setting), "\n"));
  }
  return settings;
}

const SettingValues& Session::settings() const { return state_->values; }

void Session::replace_settings(SettingValues values) {
  state_->context.stores.close_volumes();
  state_->extended.reset();
  state_->configured.reset();
  state_->values = std::move(values);
}

void Session::set_job_image(const std::string& image) {
  if (!image.empty()) state_->job_image = image;
}

ConfiguredBackend& Session::backend() { return state_->configure(); }

JobService& Session::service() {
  auto& own = own_service();
  if (state_->make_extended && !state_->extended) state_->extended = state_->make_extended(*this);
  return state_->extended ? *state_->extended : own;
}

void Session::extend_service(MakeService make) { state_->make_extended = make; }

JobService& Session::own_service() {
  state_->offer_volumes();
  return backend().service();
}

}  // namespace train
