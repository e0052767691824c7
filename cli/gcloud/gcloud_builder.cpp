#include "cli/gcloud/gcloud_builder.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/gcloud/global_flags.hpp"
#include "core/auth/gcloud_properties.hpp"
#include "core/catalog/runtimes.hpp"

namespace train::cli {
namespace {

// AI Platform called the first replica "master" or "chief", depending on the runtime:
// https://cloud.google.com/ai-platform/training/docs/distributed-training-details#chief-versus-master
void name_first_replica(GcloudBuilder& builder, bool uses_runtime) {
  auto& spec = builder.job.spec;
  const auto& version = spec.runtime_version;
  if (builder.use_chief_in_tf_config) {
    const bool is_tensorflow_2 = uses_runtime && version.starts_with("2.");
    spec.tf_master = !*builder.use_chief_in_tf_config && !is_tensorflow_2;
  } else if (uses_runtime || builder.has_custom_container) {
    const bool defaults_to_master = builder.has_custom_container || version.starts_with("1.");
    spec.tf_master = defaults_to_master && !spec.roles.contains(RoleKind::evaluator);
  }
}

void use_public_runtime_image(JobSpec& spec, Notices& notices) {
  const auto [image, python] = runtime_image(spec.runtime_version, spec.python_version, uses_gpus(spec));
  spec.image = image;
  if (python.starts_with('2')) spec.python_version = python;

  const bool python_differs = !spec.python_version.empty() && spec.python_version != python;
  notices.note(
      fmt::format("runtime {} runs as {}, which has Python {}{} and lacks pandas, scikit-learn, XGBoost and gsutil "
                  "(--requirements adds packages; a target's `images` chooses another image)",
                  spec.runtime_version, image, python, python_differs ? ", not " + spec.python_version + "," : ""));
}

std::string full_key_name(KmsKey kms, const FlagValues& flags) {
  if (kms.key.starts_with("projects/")) return kms.key;
  if (kms.project.empty()) kms.project = gcloud_project(flags);

  const auto require = [](const std::string& part, std::string_view flag) {
    if (part.empty()) throw usage_error(fmt::format("the encryption key's name is incomplete: {} is missing", flag));
  };
  require(kms.key, "--kms-key");
  require(kms.keyring, "--kms-keyring");
  require(kms.location, "--kms-location");
  require(kms.project, "--kms-project");
  return fmt::format("projects/{}/locations/{}/keyRings/{}/cryptoKeys/{}", kms.project, kms.location, kms.keyring,
                     kms.key);
}

void resolve_job_dir(GcloudBuilder& builder) {
  auto& spec = builder.job.spec;
  // gcloud passes a bare bucket on with a slash.
  constexpr std::string_view kScheme = "gs://";
  if (spec.job_dir.starts_with(kScheme) && spec.job_dir.find('/', kScheme.size()) == std::string::npos)
    spec.job_dir += '/';

  if (!spec.pass_job_dir) spec.pass_job_dir = builder.passes_job_dir;
  if (!spec.pass_job_dir && (builder.dialect.always_passes_job_dir || builder.has_custom_container)) {
    spec.pass_job_dir = true;
  }

  // The choice stays unset where it is the default, so that equal jobs have equal digests in every dialect.
  const bool has_one_program =
      std::ranges::none_of(spec.roles, [](const auto& entry) { return entry.second.program.has_value(); });
  const bool passed_by_default = spec.program.kind == Program::Kind::module;
  if (spec.job_dir.empty() || (has_one_program && spec.pass_job_dir == passed_by_default)) spec.pass_job_dir.reset();
}

void resolve_labels(GcloudBuilder& builder) {
  auto& labels = builder.job.spec.labels;
  Strings dropped;
  for (const auto& [key, value] : builder.config_labels) {
    if (!builder.job.layer.has_labels) labels[key] = value;
    if (!labels.contains(key)) dropped.push_back(key);
  }
  if (dropped.empty()) return;
  builder.job.notices.ignored("--labels replaces the config's labels, as in gcloud, which drops " +
                              join(dropped, ", "));
}

}  // namespace

void GcloudBuilder::begin_layer(bool is_target) {
  layer = {};
  job.begin_layer(is_target);
}

void GcloudBuilder::resolve_runtime(const Target& target, Notices& image_notices) {
  auto& spec = job.spec;
  const auto& version = spec.runtime_version;
  // A job file keeps the version beside the image that was chosen for it, and is not resolved again.
  const bool uses_runtime = !version.empty() && !has_custom_container && (has_runtime_version || spec.image.empty());
  if (uses_runtime && !job.has_framework) spec.framework = Framework::tensorflow;
  name_first_replica(*this, uses_runtime);
  if (!uses_runtime) return;

  if (spec.image.empty() && !target.images.contains(version)) {
    use_public_runtime_image(spec, image_notices);
    return;
  }
  if (spec.image.empty()) spec.image = target.images.at(version);
  image_notices.note(fmt::format("runtime {} runs as {}", version, spec.image));
}

void GcloudBuilder::finish(const FlagValues& flags) {
  if (kms != KmsKey()) job.spec.provider_settings.set("kmsKeyName", full_key_name(kms, flags));
  resolve_job_dir(*this);
  resolve_labels(*this);
}

FlagList gcloud_job_flags() {
  return concatenate({flags_of(ai_platform_flags()), flags_of(vertex_flags()), flags_of(local_run_flags())});
}

void apply_gcloud_flags(const FlagValues& layer, GcloudBuilder& builder) {
  apply_flags(ai_platform_flags(), layer, builder, builder.job.notices);
  apply_flags(vertex_flags(), layer, builder, builder.job.notices);
  apply_flags(local_run_flags(), layer, builder, builder.job.notices);
}

std::string gcloud_default_region(const Dialect& dialect, const FlagValues& flags) {
  if (dialect.region_property.empty()) return {};
  return gcloud_property(std::string(dialect.region_property), flags.get(kConfiguration));
}

}  // namespace train::cli
