#include "core/backend/capabilities.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/base/error.hpp"
#include "core/catalog/provider_settings.hpp"
#include "core/spec/replicas.hpp"

namespace train {
namespace {

// One thing that a job asks for.
struct RequestedFeature {
  Feature feature;
  // As the user would recognise it.
  std::string name;
  // Set for a minor part of a feature that is otherwise essential.
  bool safe_to_ignore = false;
  // What to do if it is refused. Empty for the backend's own remark on the feature.
  std::string remedy;
};

struct RequestedFeatures {
  void add(Feature feature, std::string name) { list.push_back({feature, std::move(name)}); }
  void add_if(bool requested, Feature feature, const char* name) {
    if (requested) add(feature, name);
  }

  std::vector<RequestedFeature> list;
};

void add_role_features(RequestedFeatures& requested, const JobSpec& spec, RoleKind kind, const Role& role) {
  using enum Feature;
  requested.add_if(!image_of(spec, kind).empty(), image, "the image");
  requested.add_if(program_of(spec, kind).is_entrypoint(), entrypoint, "an image's own entrypoint");
  requested.add_if(!role.size.machine_type.empty(), sizes, "machine types");
  requested.add_if(role.size.millicpus > 0, sizes, "--cpu");
  requested.add_if(role.size.memory_bytes > 0, sizes, "--memory");
  requested.add_if(role.size.accelerator.count > 0, gpus, "GPU accelerators");
  requested.add_if(!role.boot_disk_type.empty() || role.boot_disk_gb > 0, boot_disk, "the boot disk");
  requested.add_if(kind == RoleKind::ps, parameter_servers, "parameter servers");
  requested.add_if(kind == RoleKind::evaluator, evaluators, "evaluators");
  requested.add_if(!role.image.empty(), role_overrides, "an image for one role");
  requested.add_if(!role.overlay.empty(), role_overlays, "an overlay for one role");
  for (const auto& [key, value] : role.provider_settings.members()) {
    requested.list.push_back({.feature = provider_settings, .name = key, .remedy = provider_setting_remedy(key)});
  }
}

void add_job_features(RequestedFeatures& requested, const JobSpec& spec) {
  using enum Feature;
  for (const auto& [name, source] : spec.secrets) {
    requested.add_if(source.from_caller(), caller_secrets, "--secret");
    requested.add_if(!source.from_caller(), stored_secrets, "--secret NAME=SECRET/KEY");
  }
  requested.add_if(spec.tpu.has_value(), tpus, "a TPU");
  requested.add_if(!spec.labels.empty(), labels, "--labels");

  for (const auto& mount : spec.mounts) {
    requested.add_if(!mount.is_copy, mounts, "--mount");
    requested.add_if(mount.is_copy, copied_mounts, "--mount mode=copy");
  }
  requested.add_if(!spec.save_dirs.empty(), save_dirs, "--save-dir");
  requested.add_if(spec.keeps_logs, kept_logs, "--keep-logs");
  requested.add_if(!spec.storage_secret.empty(), storage_secret, "--storage-secret");
  for (const auto& mount : spec.mounts) requested.add_if(!mount.secret.empty(), storage_secret, "a mount's secret");
  requested.add_if(!spec.scratch.empty(), scratch, "--scratch");

  requested.add_if(spec.spot, spot, "--spot");
  requested.add_if(requests_flex_start(spec.provider_settings), flex_start, "--flex-start");
  requested.add_if(spec.success.has_value(), success_choice, "--success");
  requested.add_if(spec.max_restarts > 0, restarts, "--max-restarts");
  requested.add_if(spec.max_run_time.has_value(), run_time_limit, "--max-run-time");
  requested.add_if(spec.grace_period.has_value(), grace_period, "--grace-period");
  requested.add_if(spec.ttl.has_value(), ttl, "--ttl");
  requested.add_if(!spec.queue.empty(), queue, "--queue");
  requested.add_if(!spec.overlay.empty(), overlay, "--overlay");
  requested.add_if(!spec.region.empty(), region, "--region");

  for (const auto& setting : list_provider_settings(spec.provider_settings)) {
    requested.list.push_back({.feature = provider_settings,
                              .name = setting.name,
                              .safe_to_ignore = !setting.essential,
                              .remedy = setting.remedy});
  }
}

std::vector<RequestedFeature> features_requested_by(const JobSpec& spec) {
  RequestedFeatures requested;
  for (const auto& [kind, role] : spec.roles) add_role_features(requested, spec, kind, role);
  add_job_features(requested, spec);
  return std::move(requested.list);
}

bool is_essential(Feature feature) {
  const auto info = std::ranges::find(features(), feature, &FeatureInfo::feature);
  if (info == features().end()) throw Error(ErrorKind::bug, "a feature is missing from the table of features");
  return info->essential;
}

}  // namespace

const std::vector<FeatureInfo>& features() {
  using enum Feature;
  constexpr bool kEssential = true;
  constexpr bool kOptional = false;
  static const std::vector<FeatureInfo> kAll{
      {image, "Images", kOptional},
      {entrypoint, "An image's own entrypoint", kEssential},
      {sizes, "Machine types, `--cpu`, `--memory`", kOptional},
      {gpus, "GPUs", kOptional},
      {retired_gpus, "K80 GPUs", kOptional},
      {tpus, "TPUs", kEssential},
      {boot_disk, "Boot disks", kOptional},
      {parameter_servers, "Parameter servers", kEssential},
      {reduction_servers, "Reduction servers", kOptional},
      {evaluators, "Evaluators", kEssential},
      {role_overrides, "An image for each role", kEssential},
      {caller_secrets, "`--secret NAME`", kEssential},
      {stored_secrets, "`--secret NAME=SECRET/KEY`", kEssential},
      {labels, "`--labels`", kOptional},
      {mounts, "`--mount`", kEssential},
      {copied_mounts, "`--mount mode=copy`", kEssential},
      {save_dirs, "`--save-dir`", kEssential},
      {kept_logs, "`--keep-logs`", kOptional},
      {storage_secret, "`--storage-secret`", kOptional},
      {scratch, "`--scratch`", kEssential},
      {spot, "`--spot`", kOptional},
      {flex_start, "`--flex-start`", kOptional},
      {success_choice, "`--success`", kOptional},
      {restarts, "`--max-restarts`", kOptional},
      {run_time_limit, "`--max-run-time`", kEssential},
      {grace_period, "`--grace-period`", kOptional},
      {ttl, "`--ttl`", kOptional},
      {queue, "`--queue`", kOptional},
      {overlay, "`--overlay`", kEssential},
      {role_overlays, "An overlay for each role", kEssential},
      {region, "`--region`", kOptional},
      {provider_settings, kProviderSettingsTitle, kEssential},
      {cancel, "`train cancel`", kEssential},
      {server_dry_run, "`--dry-run=server`", kEssential},
      {replica_exit_codes, "Each replica's exit code", kOptional},
      {replica_access, "`train exec`, `port-forward`, `top`", kEssential},
  };
  return kAll;
}

Capability capability(const Capabilities& capabilities, Feature feature) {
  const auto declared = capabilities.find(feature);
  if (declared != capabilities.end()) return declared->second;
  return {.support = is_essential(feature) ? Support::refused : Support::ignored};
}

bool supports(const Capabilities& capabilities, Feature feature) {
  return capability(capabilities, feature).support == Support::yes;
}

JobSpec without_ignored_roles(JobSpec spec, const std::string& backend, const Capabilities& capabilities,
                              Notices& notices) {
  if (!is_reduction_server(spec, RoleKind::ps) || supports(capabilities, Feature::reduction_servers)) return spec;
  notices.ignored(
      fmt::format("backend {} has no reduction servers, so that pool is left out and the workers sum their gradients "
                  "among themselves",
                  backend));
  return without_reduction_servers(std::move(spec));
}

void check_support(const JobSpec& spec, const std::string& backend, const Capabilities& capabilities,
                   Notices& notices) {
  Strings refused;
  Strings remedies;
  Strings ignored;
  for (const auto& requested : features_requested_by(spec)) {
    const auto [support, remark] = capability(capabilities, requested.feature);
    if (support == Support::yes) continue;
    // The user has what the setting asks for, so --strict has nothing to refuse.
    if (requested.feature == Feature::kept_logs && !remark.empty()) {
      notices.note(fmt::format("{} is not needed: {}", requested.name, remark));
      continue;
    }
    if (support == Support::ignored || requested.safe_to_ignore) {
      add_once(ignored, requested.name);
      continue;
    }
    add_once(refused, requested.name);
    const auto& remedy = requested.remedy.empty() ? remark : requested.remedy;
    if (!remedy.empty()) add_once(remedies, remedy);
  }

  if (!refused.empty()) {
    throw usage_error(fmt::format("backend {} does not support {}", backend, join(refused, ", ")),
                      remedies.empty() ? "remove that setting, or choose another backend" : join(remedies, "; "));
  }
  if (!ignored.empty()) notices.ignored(fmt::format("backend {} ignores {}", backend, join(ignored, ", ")));
}

}  // namespace train
