#include "core/backend/backend.hpp"

#include "backends/common/python_setting.hpp"
#include "backends/common/typed_backend.hpp"
#include "backends/slurm/render.hpp"
#include "backends/slurm/service.hpp"
#include "core/os/paths.hpp"

namespace train {
namespace {

Capabilities slurm_capabilities() {
  using enum Feature;
  return {
      {image, {Support::yes, "with Pyxis or Apptainer"}},
      {entrypoint, {Support::refused, "say what to run with --module-name, --script, --command or --shell"}},
      {stored_secrets, {Support::refused, "export the value, and give --secret NAME"}},
      {mounts, {Support::yes, "the cluster's folders, by rewriting their paths"}},
      {copied_mounts, {Support::refused, "copy the data once, with `train cp URI slurm:///PATH`"}},
      {spot, {Support::yes, "a preempted job is requeued"}},
      {overlay, {Support::yes, "options of sbatch"}},
      {sizes, {}},
      {gpus, {}},
      {retired_gpus, {}},
      {parameter_servers, {}},
      {evaluators, {}},
      {caller_secrets, {}},
      {labels, {}},
      {save_dirs, {}},
      {kept_logs, {}},
      {success_choice, {}},
      {restarts, {}},
      {run_time_limit, {}},
      {ttl, {}},
      {cancel, {}},
      {server_dry_run, {}},
      {replica_exit_codes, {}},
      {replica_access, {}},
  };
}

// Nothing is really mounted: replicas use the folder where it is.
std::string folder_on_cluster(const Mount& mount) {
  const auto path = parse_uri(mount.source).path;
  if (!path.starts_with('/'))
    throw usage_error("on Slurm, a mount's source is an absolute path on the cluster, and not " + path);
  return normal_path(path);
}

class SlurmBackend : public Backend {
 public:
  [[nodiscard]] const BackendInfo& info() const override {
    static const BackendInfo kInfo{
        .name = "slurm",
        .summary = "a batch job on Slurm, here or over ssh",
        .checked_against = "a real cluster",
        .settings = {&slurm::kSsh, &slurm::kSlurmDir, &slurm::kPartition, &slurm::kAccount, &slurm::kQos,
                     &slurm::kConstraint, &slurm::kContainerRuntime, &slurm::kSbatchOption, &kPython},
        .capabilities = slurm_capabilities(),
        .data = {.mountable = {Uri::Kind::local},
                 .has_own_folders = true,
                 .fixed_path = folder_on_cluster,
                 .remedy = "give a plain path on the cluster; `train cp URI slurm:///PATH` copies data there"},
        .keeps_search_notes = true,
        .connects_in_background = true};
    return kInfo;
  }

  [[nodiscard]] std::unique_ptr<ConfiguredBackend> configure(const SettingValues& values,
                                                             Context& context) const override {
    return std::make_unique<TypedBackend<slurm::Settings, slurm::Facts>>(slurm::parse_settings(values), slurm::render,
                                                                         slurm::make_service, context);
  }
};

}  // namespace

const Backend& slurm_backend() {
  static const SlurmBackend kBackend;
  return kBackend;
}

}  // namespace train
