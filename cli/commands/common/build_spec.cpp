#include "cli/commands/common/build_spec.hpp"

#include <algorithm>

#include "cli/commands/common/submit_flags.hpp"
#include "cli/gcloud/config.hpp"
#include "cli/gcloud/gcloud_builder.hpp"
#include "cli/job/job_file.hpp"
#include "cli/job/job_flags.hpp"
#include "core/document/document.hpp"

namespace train::cli {
namespace {

void apply_layer(const FlagValues& layer, bool is_target, GcloudBuilder& gcloud) {
  gcloud.begin_layer(is_target);
  // gcloud's flags come first, so that ours override them.
  apply_gcloud_flags(layer, gcloud);
  apply_flags(job_flags(), layer, gcloud.job, gcloud.job.notices);
}

// The keys tell which kind of file it is.
void apply_config(const std::string& path, GcloudBuilder& gcloud) {
  if (contains(path, "://")) throw usage_error("--config reads only local files", "download it first, with `train cp`");
  const auto document = read_document(path);
  const Field file(document, path == "-" ? "stdin" : path);
  const auto entries = file.members();
  const auto is_version = [](const Field& entry) { return camel_case(entry.key()) == "apiVersion"; };

  gcloud.begin_layer(/*is_target=*/false);
  if (entries.empty()) {
    gcloud.job.notices.warn(path + " holds no settings");
  } else if (std::ranges::any_of(entries, is_version)) {
    apply_job_file(file, gcloud.job);
  } else if (!apply_gcloud_config(file, gcloud)) {
    throw file.error(
        "cannot tell what kind of config this is",
        "a job file starts with `apiVersion: train/v1`; gcloud's have `trainingInput` or `workerPoolSpecs`");
  }
}

void apply_command_line(const Invocation& invocation, GcloudBuilder& gcloud) {
  auto& job = gcloud.job;
  if (invocation.command_line.find_all(kConfig).size() > 1)
    job.notices.ignored("only the last --config counts, as in gcloud");
  apply_layer(invocation.command_line, /*is_target=*/false, gcloud);

  if (invocation.program_args) {
    if (job.layer.has_args) {
      throw usage_error("the program's arguments are given both with --args and after --", "keep one of the two");
    }
    job.set_args(*invocation.program_args);
  }
  if (!invocation.operands.empty()) {
    if (gcloud.layer.has_display_name) throw usage_error("the job is named twice, also with --display-name");
    job.spec.name = invocation.operands[0];
  }
}

}  // namespace

BuiltSpec build_spec(const Invocation& invocation, const Backend* backend) {
  const auto backend_has = [&](Feature feature) { return !backend || supports(backend->info().capabilities, feature); };
  JobSpecBuilder job;
  GcloudBuilder gcloud{.job = job, .dialect = invocation.dialect};

  for (const auto& layer : invocation.target.layers) apply_layer(layer, /*is_target=*/true, gcloud);
  if (invocation.flags.has(kConfig)) apply_config(invocation.flags.get(kConfig), gcloud);
  apply_command_line(invocation, gcloud);

  // gcloud's default region means nothing to another cloud.
  if (job.spec.region.empty() && backend_has(Feature::provider_settings)) {
    job.spec.region = gcloud_default_region(invocation.dialect, invocation.flags);
  }
  job.roles.finish();

  // A backend that runs no images has no use for notes about them.
  Notices discarded;
  auto& image_notices = backend_has(Feature::image) ? job.notices : discarded;
  gcloud.resolve_runtime(invocation.target, image_notices);
  job.apply_replacements(invocation.target, image_notices);

  gcloud.finish(invocation.flags);
  job.finish();
  return {std::move(job.spec), std::move(job.notices)};
}

void check_job_flags(const FlagValues& flags) {
  JobSpecBuilder job;
  GcloudBuilder gcloud{.job = job, .dialect = native_dialect()};
  apply_layer(flags, /*is_target=*/true, gcloud);
}

}  // namespace train::cli
