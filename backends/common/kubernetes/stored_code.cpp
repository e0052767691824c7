#include "backends/common/kubernetes/stored_code.hpp"

#include <fmt/format.h>

#include "backends/common/kubernetes/labels.hpp"
#include "backends/common/staging.hpp"
#include "core/base/digest.hpp"
#include "core/code/stored_archive.hpp"

namespace train::k8s {
namespace {

constexpr const char* kSetAsideSuffix = "-kept";

// In the order of the code's parts.
Strings code_config_maps(const Value& job) {
  const auto prefix = name_of_object(job) + "-code-";
  Strings names;
  for (const auto& entry : split(annotation(job, kObjectsAnnotation), ",")) {
    const auto [kind, name] = cut(entry, "/");
    if (kind == kConfigMap.name && name.starts_with(prefix)) names.push_back(name);
  }
  return names;
}

Value copy_to_set_aside(const Value& config_map, const Value& job) {
  const Value metadata = Map{{"name", name_of_object(config_map) + kSetAsideSuffix},
                             {"labels", config_map["metadata"]["labels"]},
                             {"ownerReferences", List(1, reference_to_owner(job))}};
  return Map{{"apiVersion", kConfigMap.api_version},
             {"kind", kConfigMap.name},
             {"metadata", metadata},
             {"immutable", true},
             {"binaryData", config_map["binaryData"]}};
}

}  // namespace

std::optional<Archive> fetch_job_code(Api& api, const Value& job, const JobStatus& status) {
  if (is_code_staged(status)) return fetch_staged_code(status, api.context().stores);

  auto file = File::temporary();
  const auto& shared = annotation(job, kSharedCodeAnnotation);
  for (const auto& name : shared.empty() ? code_config_maps(job) : split(shared, ",")) {
    auto config_map = api.get(kConfigMap, name);
    if (!config_map) config_map = api.get(kConfigMap, name + kSetAsideSuffix);
    if (!config_map) return std::nullopt;
    for (const auto& [key, part] : (*config_map)["binaryData"].members()) {
      file.write(from_base64(part.text()).value_or(""));
    }
  }
  if (file.size() == 0) return std::nullopt;
  return archive_in(std::move(file));
}

void set_code_aside(Api& api, const Value& job) {
  // Without a record, nothing could use it.
  if (annotation(job, kRecordAnnotation).empty()) return;
  try {
    for (const auto& name : code_config_maps(job)) {
      const auto config_map = api.get(kConfigMap, name);
      if (config_map && config_map->has("binaryData")) api.create(kConfigMap, copy_to_set_aside(*config_map, job));
    }
  } catch (const ApiError& error) {
    api.context().reporter.warn(fmt::format("`train rerun` may not find this job's code: {}", error.what()));
  }
}

Strings names_of_code_set_aside(const Value& job) {
  if (annotation(job, kStoppedAt).empty() || annotation(job, kRecordAnnotation).empty()) return {};
  auto names = code_config_maps(job);
  for (auto& name : names) name += kSetAsideSuffix;
  return names;
}

}  // namespace train::k8s
