#include "cli/gcloud/config_parts.hpp"

#include "core/catalog/google_settings.hpp"

namespace train::cli {

void read_boot_disk(const Field& map, Role& role) {
  const Fields disk(map, Strings{"bootDiskType", "bootDiskSizeGb"});
  if (const auto type = disk["bootDiskType"]) role.boot_disk_type = kebab_case(type->text());
  if (const auto size = disk["bootDiskSizeGb"]) role.boot_disk_gb = size->integer(1, kLargestGcloudCount);
}

void read_google_settings(const Fields& fields, const Strings& keys, JobSpec& spec) {
  for (const auto& key : keys) {
    if (const auto field = fields[key]) read_google_setting(spec.provider_settings, key, *field);
  }
}

void read_scheduling_strategy(const Field& strategy, JobSpec& spec) {
  const auto name = strategy.choice({"standard", "on-demand", "spot", "low-cost", "flex-start"});
  spec.spot = name == "spot" || name == "low-cost";
  if (name == "flex-start") spec.provider_settings.set("flexStart", true);
}

void read_encryption(const Field& map, JobSpec& spec) {
  const Strings keys{"kmsKeyName"};
  read_google_settings(Fields(map, keys), keys, spec);
}

}  // namespace train::cli
