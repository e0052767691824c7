#include "cli/gcloud/config.hpp"

#include <algorithm>

#include "core/catalog/google_settings.hpp"
#include "core/catalog/machines.hpp"
#include "core/document/document.hpp"
#include "core/spec/spec_file.hpp"

namespace train::cli {
namespace {

void read_job_file(const Field& file, Draft& draft) {
  if (file.value().has("targets"))
    throw file.error("this is a file of targets, not of a job", "choose a target with --target");
  if (file.value().has("kind"))
    throw file.error("this is a Kubernetes manifest, not a job file", "--overlay merges a pod template into the job");
  if (file.value().has("roles")) draft.forget_roles();
  read_spec(file, draft.spec);
  draft.framework_given = draft.framework_given || file.value().has("framework");
  for (const auto& [kind, role] : draft.spec.roles) {
    const auto& size = role.size;
    if (size.machine_type.empty() || size.accelerator != find_machine(size.machine_type).built_in)
      draft.attached_gpus.insert(kind);
  }
}

}  // namespace

void read_config(const std::string& path, Draft& draft) {
  if (contains(path, "://")) throw usage_error("--config reads only local files", "fetch it first, with `train cp`");
  draft.in_target = false;
  const auto document = read_document(path);
  const Field file(document, path == "-" ? "stdin" : path);
  Strings keys;
  for (const auto& member : file.members()) keys.push_back(camel_case(member.key()));
  const auto has_any = [&](const Strings& marks) {
    return std::ranges::any_of(keys,
                               [&](const std::string& key) { return contains(marks, key) || nearest(key, marks); });
  };
  if (keys.empty()) {
    draft.notices.warn(path + " holds no settings");
  } else if (contains(keys, "apiVersion")) {
    read_job_file(file, draft);
  } else if (has_any({"trainingInput", "jobId", "labels"}) && !has_any({"roles", "jobSpec", "image", "module"})) {
    read_ai_platform_config(file, draft);
  } else if (has_any({"workerPoolSpecs", "jobSpec", "baseOutputDirectory", "scheduling"}) ||
             draft.dialect == Dialect::vertex) {
    read_vertex_config(file, draft);
  } else {
    throw file.error(
        "cannot tell what kind of config this is",
        "a job file starts with `apiVersion: train/v1`; gcloud's have `trainingInput` or `workerPoolSpecs`");
  }
}

void read_boot_disk(const Field& map, Role& role) {
  const Fields disk(map, Strings{"bootDiskType", "bootDiskSizeGb"});
  if (const auto type = disk["bootDiskType"]) role.boot_disk_type = replace_all(lower(type->text()), "_", "-");
  if (const auto size = disk["bootDiskSizeGb"]) role.boot_disk_gb = size->integer(1, 100'000);
}

void read_google_settings(const Fields& fields, const Strings& keys, Draft& draft) {
  for (const auto& key : keys) {
    if (const auto field = fields[key]) read_google_setting(draft.spec.provider_settings, key, *field);
  }
}

void read_strategy(const Field& strategy, Draft& draft) {
  const auto name = strategy.choice({"standard", "on-demand", "spot", "low-cost", "flex-start"});
  draft.spec.spot = name == "spot" || name == "low-cost";
  if (name == "flex-start") draft.spec.provider_settings.set("flexStart", true);
}

void read_encryption(const Field& map, Draft& draft) {
  read_google_settings(Fields(map, {"kmsKeyName"}), {"kmsKeyName"}, draft);
}

}  // namespace train::cli
