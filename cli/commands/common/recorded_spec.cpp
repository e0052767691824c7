#include "cli/commands/common/recorded_spec.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "backends/registry.hpp"
#include "cli/commands/common/connection.hpp"
#include "cli/gcloud/gcloud_builder.hpp"
#include "cli/job/job_file.hpp"
#include "core/backend/record.hpp"
#include "core/os/paths.hpp"
#include "core/spec/spec_file.hpp"
#include "core/submit/moved_spec.hpp"
#include "core/submit/recorded_masks.hpp"

namespace train::cli {
namespace {

// Only this machine's own records are trusted with its paths.
bool ran_on_this_machine(const EarlierJob& earlier) { return earlier.backend == &local_backend(); }

// Empty for a job that ran elsewhere.
std::string folder_of_submit(const EarlierJob& earlier) {
  return ran_on_this_machine(earlier) ? earlier.status.record["currentFolder"].text() : "";
}

void remove_from_target(Invocation& invocation, const Flag& flag) {
  for (auto& layer : invocation.target.layers) layer.remove(flag);
}

std::string setting_as_of_submit(const Setting& setting, const std::string& text, const EarlierJob& earlier) {
  const bool is_path = setting.local_path == Setting::LocalPath::yes ||
                       (setting.local_path == Setting::LocalPath::if_it_has_a_slash && contains(text, "/"));
  return is_path ? normal_path(Path(folder_of_submit(earlier)) / text) : text;
}

// Null for a setting that the record may not give, or that the backend lacks.
const Setting* recordable_setting(const Backend& backend, const std::string& name, const EarlierJob& earlier) {
  const auto& settings = backend.info().settings;
  const auto found = std::ranges::find(settings, name, &Setting::name);
  if (found == settings.end() || !(*found)->identifies) return nullptr;

  const bool is_harmless = (*found)->trust == Setting::Trust::anyone && (*found)->local_path == Setting::LocalPath::no;
  return is_harmless || ran_on_this_machine(earlier) ? *found : nullptr;
}

// A job with neither code nor packages ran in the folder that it was submitted from.
void keep_working_folder(Invocation& invocation, const EarlierJob& earlier, Notices& notices) {
  const auto& record = earlier.status.record;
  if (!ran_on_this_machine(earlier) || record.has("code") || record["spec"]["code"].has("packages")) return;
  if (earlier.is_elsewhere) {
    notices.warn(
        fmt::format("job {} sent no code, so no file of this machine goes with this job", earlier.status.name));
    return;
  }

  // In a container, it ran in the image's own folder.
  if (invocation.job.flags.is_on(invocation.flag_table.named("container"))) return;

  const auto& work_dir = invocation.flag_table.named("work-dir");
  const auto folder = folder_of_submit(earlier);
  const bool has_its_own = invocation.job.flags.has(work_dir) || invocation.command_line.has(work_dir);
  if (has_its_own || folder == absolute_path(".")) return;
  if (!is_folder(folder)) {
    notices.warn(fmt::format("job {} ran in {}, which is gone, so this job runs here", earlier.status.name, folder));
    return;
  }
  notices.note(fmt::format("job {} sent no code, so this job runs in {} too", earlier.status.name, folder));
  invocation.job.flags.add({.flag = &work_dir, .items = {folder}, .location = "the job's record"});
}

// What runs is the record's alone, even where that says nothing.
void forget_program_of_target(GcloudBuilder& gcloud, const JobSpec& recorded) {
  auto& spec = gcloud.job.spec;
  spec.program = {};
  spec.args.clear();
  spec.code = {.setup = spec.code.setup};
  spec.framework = Framework::none;
  spec.nproc_per_node = 0;
  spec.nproc_is_auto = false;
  gcloud.job.has_framework = true;
  if (recorded.image.empty()) return;

  spec.image_installs_packages = false;
  spec.runtime_version.clear();
  spec.python_version.clear();
  gcloud.has_runtime_version = false;
  gcloud.has_custom_container = false;
  gcloud.use_chief_in_tf_config.reset();
}

// A job file adds these to what the job has.
void forget_what_record_repeats(JobSpec& spec, const JobSpec& recorded) {
  std::erase_if(spec.save_dirs, [&](const std::string& folder) { return contains(recorded.save_dirs, folder); });
  for (const auto& [name, value] : recorded.env) spec.secrets.erase(name);
  for (const auto& [name, source] : recorded.secrets) spec.env.erase(name);
}

// --secret NAME on the command line takes the place of the recorded variable NAME, and --env that of the secret.
// --job-dir replaces one that may not suit the new place.
void forget_what_flags_replace(JobSpec& recorded, const Invocation& invocation) {
  for (const auto& value : invocation.command_line) {
    if (value.flag->name == "job-dir") recorded.job_dir.clear();
    if (value.flag->name == "env") recorded.secrets.erase(cut(value.text(), "=").first);
    if (value.flag->name == "secret") recorded.env.erase(cut(value.text(), "=").first);
  }
}

void apply_record(const Invocation& invocation, const Backend* backend, const EarlierJob& earlier,
                  GcloudBuilder& gcloud) {
  auto& job = gcloud.job;
  const auto origin = fmt::format("the record of job {}", earlier.status.name);
  const auto stored = with_masks_tagged(recorded_spec(earlier.status.record));
  JobSpec recorded;
  read_spec(Field(stored, origin), recorded);
  recorded.name.clear();
  forget_what_flags_replace(recorded, invocation);

  if (ran_on_this_machine(earlier)) resolve_relative_locations(recorded, folder_of_submit(earlier));
  if (earlier.is_elsewhere) {
    const auto& destination = backend ? *backend : chosen_backend(invocation);
    const Move move{.from = earlier.backend->info(),
                    .to = destination.info(),
                    .is_same_kind_of_service = share_a_service(*earlier.backend, destination)};
    fit_to_other_place(recorded, job.spec, move, job.notices);
  }

  forget_program_of_target(gcloud, recorded);
  forget_what_record_repeats(job.spec, recorded);
  gcloud.begin_layer(/*is_target=*/false);
  auto file = write_spec(recorded);
  file.erase("name");
  apply_job_file(Field(file, origin), job);
}

// Anyone who may edit a job could otherwise have its record ask for any variable of this shell.
void check_secrets_are_wanted(const Invocation& invocation, const EarlierJob& earlier, BuiltSpec& built) {
  const auto given = invocation.flags.items(invocation.flag_table.named("secret"));
  for (const auto& [name, source] : built.spec.secrets) {
    if (!source.from_caller() || contains(given, name)) continue;
    if (!ran_on_this_machine(earlier)) {
      throw usage_error(
          fmt::format("the record of job {} asks for the secret {} from this shell", earlier.status.name, name),
          fmt::format("give --secret {} to send it yours", name));
    }
    built.notices.note(
        fmt::format("the secret {} comes from this shell, as it did for job {}", name, earlier.status.name));
  }
}

}  // namespace

void take_recorded_settings(Invocation& invocation, const EarlierJob& earlier, Notices& notices) {
  const auto& record = earlier.status.record;
  for (const auto& name : record["turnedOff"].texts()) {
    const auto* flag = invocation.flag_table.find(name).flag;
    if (flag && can_be_turned_off(*flag)) remove_from_target(invocation, *flag);
  }

  Strings left_out;
  for (const auto& [name, text] : record["settings"].text_map()) {
    const auto* setting =
        earlier.is_elsewhere ? nullptr : recordable_setting(chosen_backend(invocation), name, earlier);
    const auto* flag = invocation.flag_table.find(name).flag;
    if (!setting || !flag) {
      if (!flag || !invocation.flags.has(*flag))
        left_out.push_back(fmt::format("--{} {}", name, replace_all(text, "\n", " ")));
      continue;
    }

    remove_from_target(invocation, *flag);
    for (const auto& item : split(text, "\n")) {
      if (contains(invocation.command_line.items(*flag), item)) continue;
      invocation.job.flags.add(
          parse_flag_value(*flag, setting_as_of_submit(*setting, item, earlier), "the job's record"));
    }
  }
  if (!left_out.empty()) {
    notices.ignored(
        fmt::format("job {} ran elsewhere, so its {} is left out", earlier.status.name, join(left_out, ", ")));
  }
  keep_working_folder(invocation, earlier, notices);

  invocation.flags = invocation.target.flags();
  invocation.flags.add_all(invocation.job.flags);
  invocation.flags.add_all(invocation.command_line);
}

BuiltSpec build_rerun_spec(const Invocation& invocation, const Backend* backend, const EarlierJob& earlier) {
  const auto apply_earlier_job = [&](GcloudBuilder& gcloud) { apply_record(invocation, backend, earlier, gcloud); };
  auto built = build_spec(invocation, backend, {.apply_earlier_job = apply_earlier_job});
  refuse_tagged_masks(built.spec, earlier.status.name);
  check_secrets_are_wanted(invocation, earlier, built);
  return built;
}

}  // namespace train::cli
