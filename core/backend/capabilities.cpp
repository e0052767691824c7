#include "core/backend/capabilities.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "core/catalog/google_settings.hpp"

namespace train {
namespace {

// One thing that a job asks for, as the user would recognise it.
struct Use {
  Feature feature;
  std::string name;
  bool harmless_to_ignore = false;
};

void add_role_uses(std::vector<Use>& uses, const JobSpec& spec, RoleKind kind, const Role& role) {
  using enum Feature;
  const auto use = [&](bool used, Feature feature, const char* name) {
    if (used) uses.push_back({feature, name});
  };
  use(!image_of(spec, kind).empty(), image, "the image");
  use(program_of(spec, kind).is_entrypoint(), entrypoint, "an image's own entrypoint");
  use(!role.size.machine_type.empty(), sizes, "machine types");
  use(role.size.millicpus > 0, sizes, "--cpu");
  use(role.size.memory_bytes > 0, sizes, "--memory");
  use(role.size.accelerator.count > 0, gpus, "GPU accelerators");
  use(!role.boot_disk_type.empty() || role.boot_disk_gb > 0, boot_disk, "the boot disk");
  use(kind == RoleKind::ps, parameter_servers, "parameter servers");
  use(kind == RoleKind::evaluator, evaluators, "evaluators");
  use(!role.image.empty(), role_overrides, "an image for one role");
  for (const auto& [key, value] : role.provider_settings.members()) uses.push_back({provider_settings, key});
}

std::vector<Use> uses_of(const JobSpec& spec) {
  std::vector<Use> uses;
  for (const auto& [kind, role] : spec.roles) add_role_uses(uses, spec, kind, role);
  const auto use = [&](bool used, Feature feature, const char* name) {
    if (used) uses.push_back({feature, name});
  };
  for (const auto& [name, source] : spec.secrets) {
    use(source.from_caller(), Feature::caller_secrets, "--secret");
    use(!source.from_caller(), Feature::stored_secrets, "--secret NAME=SECRET/KEY");
  }
  use(spec.tpu.has_value(), Feature::tpus, "a TPU");
  use(!spec.labels.empty(), Feature::labels, "--labels");
  use(!spec.mounts.empty(), Feature::mounts, "--mount");
  use(!spec.storage_secret.empty(), Feature::storage_secret, "--storage-secret");
  for (const auto& mount : spec.mounts) use(!mount.secret.empty(), Feature::storage_secret, "a mount's secret");
  use(!spec.scratch.empty(), Feature::scratch, "--scratch");
  use(spec.spot, Feature::spot, "--spot");
  use(spec.provider_settings.has("flexStart"), Feature::flex_start, "--flex-start");
  use(spec.success.has_value(), Feature::success_choice, "--success");
  use(spec.max_restarts > 0, Feature::restarts, "--max-restarts");
  use(spec.max_run_time.has_value(), Feature::run_time_limit, "--max-run-time");
  use(spec.grace_period.has_value(), Feature::grace_period, "--grace-period");
  use(spec.ttl.has_value(), Feature::ttl, "--ttl");
  use(!spec.queue.empty(), Feature::queue, "--queue");
  use(!spec.overlay.empty(), Feature::overlay, "--overlay");
  use(!spec.region.empty(), Feature::region, "--region");
  static const StringMap kFlags{{"serviceAccount", "--service-account"},
                                {"kmsKeyName", "--kms-key"},
                                {"network", "--network"},
                                {"enableWebAccess", "--enable-web-access"},
                                {"enableDashboardAccess", "--enable-dashboard-access"},
                                {"persistentResourceId", "--persistent-resource-id"}};
  for (const auto& setting : google_settings()) {
    const std::string key(setting.key);
    if (!spec.provider_settings.has(key) || key == "flexStart") continue;
    uses.push_back({Feature::provider_settings,
                    kFlags.contains(key) ? fmt::format("{} ({})", kFlags.at(key), key) : key, !setting.essential});
  }
  return uses;
}

}  // namespace

const std::vector<FeatureInfo>& features() {
  using enum Feature;
  static const std::vector<FeatureInfo> kAll{
      {image, "Images", false},
      {entrypoint, "An image's own entrypoint", true},
      {sizes, "Machine types, `--cpu`, `--memory`", false},
      {gpus, "GPUs", false},
      {retired_gpus, "K80 GPUs", false},
      {tpus, "TPUs", true},
      {boot_disk, "Boot disks", false},
      {parameter_servers, "Parameter servers", true},
      {evaluators, "Evaluators", true},
      {role_overrides, "An image for each role", true},
      {caller_secrets, "`--secret NAME`", true},
      {stored_secrets, "`--secret NAME=SECRET/KEY`", true},
      {labels, "`--labels`", false},
      {mounts, "`--mount`", true},
      {storage_secret, "`--storage-secret`", false},
      {scratch, "`--scratch`", true},
      {spot, "`--spot`", false},
      {flex_start, "`--flex-start`", false},
      {success_choice, "`--success`", false},
      {restarts, "`--max-restarts`", false},
      {run_time_limit, "`--max-run-time`", true},
      {grace_period, "`--grace-period`", false},
      {ttl, "`--ttl`", false},
      {queue, "`--queue`", false},
      {overlay, "`--overlay`", true},
      {region, "`--region`", false},
      {provider_settings, "Google's service account, network and key", true},
      {cancel, "`train cancel`", true},
      {server_dry_run, "`--dry-run=server`", true},
      {replica_exit_codes, "Each replica's exit code", false},
  };
  return kAll;
}

Capability capability(const Capabilities& capabilities, Feature feature) {
  if (const auto declared = capabilities.find(feature); declared != capabilities.end()) return declared->second;
  return {std::ranges::find(features(), feature, &FeatureInfo::feature)->essential ? Support::refused
                                                                                   : Support::ignored};
}

bool supports(const Capabilities& capabilities, Feature feature) {
  return capability(capabilities, feature).support == Support::yes;
}

void check_support(const JobSpec& spec, const std::string& backend, const Capabilities& capabilities,
                   Notices& notices) {
  Strings refused;
  Strings remedies;
  Strings ignored;
  for (const auto& use : uses_of(spec)) {
    const auto [support, remark] = capability(capabilities, use.feature);
    if (support == Support::yes) continue;
    const bool refuse = support == Support::refused && !use.harmless_to_ignore;
    if (auto& names = refuse ? refused : ignored; !contains(names, use.name)) names.push_back(use.name);
    if (refuse && !remark.empty() && !contains(remedies, remark)) remedies.push_back(remark);
  }
  if (!refused.empty()) {
    throw usage_error(fmt::format("backend {} cannot honour {}", backend, join(refused, ", ")),
                      remedies.empty() ? "remove that setting, or choose another backend" : join(remedies, "; "));
  }
  if (!ignored.empty()) notices.ignored(fmt::format("backend {} ignores {}", backend, join(ignored, ", ")));
}

}  // namespace train
