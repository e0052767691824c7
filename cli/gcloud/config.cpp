#include "cli/gcloud/config.hpp"

#include <algorithm>

namespace train::cli {
namespace {

// A misspelt key counts too, so that the right reader gets to report it.
bool has_any_key(const Field& file, const Strings& telling_keys) {
  return std::ranges::any_of(file.members(), [&](const Field& member) {
    const auto key = camel_case(member.key());
    return contains(telling_keys, key) || nearest(key, telling_keys).has_value();
  });
}

}  // namespace

bool apply_gcloud_config(const Field& file, GcloudBuilder& builder) {
  const bool has_vertex_key = has_any_key(
      file, {"workerPoolSpecs", "jobSpec", "baseOutputDirectory", "scheduling", "studySpec", "trialJobSpec"});
  // `labels` also stands in a Vertex config, and in a job file that has lost its apiVersion.
  const bool has_ai_platform_key =
      has_any_key(file, {"trainingInput", "jobId"}) || (has_any_key(file, {"labels"}) && !has_vertex_key);
  const bool is_ai_platform = has_ai_platform_key && !has_any_key(file, {"roles", "jobSpec", "image", "module"});
  if (is_ai_platform) {
    apply_ai_platform_config(file, builder);
    return true;
  }

  const bool is_vertex = has_vertex_key || builder.dialect.config_defaults_to_worker_pools;
  if (is_vertex) apply_vertex_config(file, builder);
  return is_vertex;
}

}  // namespace train::cli
