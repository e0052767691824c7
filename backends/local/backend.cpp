#include "core/backend/backend.hpp"

#include "backends/common/typed_backend.hpp"
#include "backends/local/containers/job_containers.hpp"
#include "backends/local/render.hpp"
#include "backends/local/service.hpp"
#include "backends/local/settings.hpp"
#include "backends/local/unsent_paths.hpp"
#include "backends/registry.hpp"
#include "core/os/paths.hpp"

namespace train {
namespace {

Capabilities local_capabilities() {
  using enum Feature;
  return {
      {entrypoint,
       {Support::refused, "say what to run with --module-name, --script, --command or --shell; or add --container"}},
      {tpus, {Support::ignored}},
      {role_overrides, {Support::ignored}},
      {stored_secrets, {Support::refused, "export the value, and give --secret NAME"}},
      {parameter_servers, {Support::yes}},
      {evaluators, {Support::yes}},
      {caller_secrets, {Support::yes}},
      {labels, {Support::yes}},
      {mounts, {Support::yes, "local folders, by rewriting their paths"}},
      {restarts, {Support::yes}},
      {success_choice, {Support::yes}},
      {run_time_limit, {Support::yes}},
      {grace_period, {Support::yes}},
      {ttl, {Support::yes}},
      {copied_mounts, {Support::yes}},
      {save_dirs, {Support::yes}},
      {kept_logs, {Support::yes}},
      {cancel, {Support::yes}},
      {replica_access, {Support::yes}},
      {replica_exit_codes, {Support::yes}},
  };
}

// Nothing is really mounted: replicas use the folder where it is. The path of a copy is left to CopyPaths.
std::string folder_of_mount(const Mount& mount) {
  return mount.is_copy ? mount.path : absolute_path(parse_uri(mount.source).path);
}

BackendInfo with_containers(BackendInfo info) {
  using enum Feature;
  for (const auto feature : {image, entrypoint, role_overrides, gpus, retired_gpus, mounts}) {
    info.capabilities[feature] = {Support::yes};
  }
  info.data.fixed_path = nullptr;
  return info;
}

class ConfiguredLocalBackend : public TypedBackend<local::Settings, local::Facts> {
 public:
  using TypedBackend::TypedBackend;

  void check_local_files(const Job& job, Notices& notices) const override {
    local::warn_of_unsent_paths(job, settings().uses_containers, notices);
    if (settings().uses_containers) local::warn_of_unmounted_paths(job, settings(), notices);
  }

  void announce_outputs(const Job& job, const JobStatus& status, Reporter& reporter) const override {
    local::announce_relative_output(job, status, reporter);
  }
};

class LocalBackend : public Backend {
 public:
  [[nodiscard]] const BackendInfo& info() const override {
    static const BackendInfo kInfo{
        .name = "local",
        .summary = "processes or containers on this machine",
        .checked_against = "real processes, and Podman",
        .settings = {&kPython, &local::kStartPort, &local::kWorkDir, &local::kContainer, &local::kContainerEngine},
        .capabilities = local_capabilities(),
        .data = {.mountable = {Uri::Kind::local},
                 .fixed_path = folder_of_mount,
                 .remedy =
                     "download the data with `train cp`, and give --map URI=FOLDER; or give --mount with mode=copy"},
        .keeps_search_notes = true,
        .search_poll_interval = Milliseconds(200),
    };
    return kInfo;
  }

  [[nodiscard]] const BackendInfo& info_with(const SettingValues& values) const override {
    static const auto kWithContainers = with_containers(info());
    return values.is_on(local::kContainer) ? kWithContainers : info();
  }

  [[nodiscard]] std::unique_ptr<ConfiguredBackend> configure(const SettingValues& values,
                                                             Context& context) const override {
    return std::make_unique<ConfiguredLocalBackend>(local::parse_settings(values), local::render, local::make_service,
                                                    context);
  }
};

}  // namespace

const Backend& local_backend() {
  static const LocalBackend kBackend;
  return kBackend;
}

}  // namespace train
