#include "cli/commands/common/build_spec.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/registry.hpp"
#include "cli/commands/common/connection.hpp"
#include "cli/commands/common/native_config.hpp"
#include "cli/commands/common/project_choices.hpp"
#include "cli/commands/common/run_program.hpp"
#include "cli/commands/common/submit_flags.hpp"
#include "cli/flags/common_flags.hpp"
#include "cli/gcloud/config.hpp"
#include "cli/gcloud/gcloud_builder.hpp"
#include "cli/job/job_file.hpp"
#include "cli/job/job_flags.hpp"
#include "cli/targets/trust.hpp"
#include "core/document/document.hpp"
#include "core/os/paths.hpp"
#include "core/storage/path_prefix.hpp"

namespace train::cli {
namespace {

void apply_layer(const FlagValues& layer, bool is_target, GcloudBuilder& gcloud) {
  gcloud.begin_layer(is_target);
  // gcloud's flags come first, so that ours override them.
  apply_gcloud_flags(layer, gcloud);
  apply_flags(job_flags(), layer, gcloud.job, gcloud.job.notices);
}

// The keys tell which kind of file it is.
void apply_own_or_gcloud_config(const Field& file, const std::string& path, GcloudBuilder& gcloud) {
  const auto entries = file.members();
  const auto is_version = [](const Field& entry) { return camel_case(entry.key()) == "apiVersion"; };

  if (entries.empty()) {
    gcloud.job.notices.warn(path + " holds no settings");
  } else if (std::ranges::any_of(entries, is_version)) {
    apply_job_file(file, gcloud.job);
  } else if (!apply_gcloud_config(file, gcloud)) {
    throw file.error(
        "cannot tell what kind of config this is",
        "a job file starts with `apiVersion: train/v1`, and gcloud's have `trainingInput` or `workerPoolSpecs`; the "
        "manual's page \"Moving from another tool\" lists the other kinds");
  }
}

std::optional<NativeJob> apply_config(const Invocation& invocation, const SpecRules& rules, GcloudBuilder& gcloud) {
  const auto path = invocation.flags.get(kConfig);
  if (contains(path, "://")) throw usage_error("--config reads only local files", "download it first, with `train cp`");
  const auto text = read_text_file(path);
  const auto name = path == "-" ? "stdin" : path;
  auto request = native_request(invocation, gcloud.job.spec);
  request.may_send_project = rules.sends_project;

  gcloud.begin_layer(/*is_target=*/false);
  auto native = read_native_file(name, text, request);
  if (native) {
    apply_native_job(*native, name, gcloud.job);
  } else {
    apply_own_or_gcloud_config(Field(parse_document(text, path), name), path, gcloud);
  }
  return native;
}

// What the project's target changed in the job, to tell later whether that is what runs.
struct ProjectProgram {
  std::optional<Program> program;
  std::optional<std::string> image;
};

ProjectProgram apply_target(const Target& target, GcloudBuilder& gcloud) {
  const auto& spec = gcloud.job.spec;
  ProjectProgram changed;
  for (const auto& layer : target.layers) {
    const auto earlier_program = spec.program;
    const auto earlier_image = spec.image;
    apply_layer(layer, /*is_target=*/true, gcloud);

    const bool is_projects = target.has_project_layer && &layer == &target.layers.back();
    if (is_projects && spec.program != earlier_program) changed.program = spec.program;
    if (is_projects && spec.image != earlier_image) changed.image = spec.image;
  }
  return changed;
}

// The program, if it is the one that the project's target named. Otherwise "".
std::string program_chosen_by_project(const ProjectProgram& changed, const JobSpec& spec) {
  if (spec.program.is_entrypoint()) return spec.image == changed.image ? "the entrypoint of " + spec.image : "";
  return spec.program == changed.program ? join(spec.program.words, " ") : "";
}

// A project's --map applies to everyone's URIs, and may lead them through a link.
void check_mapped_locations(const JobSpec& spec, const FlagValues& flags) {
  Strings locations{spec.job_dir, bucket_path_as_uri(spec.job_dir).value_or(""), spec.staging};
  append(locations, spec.code.packages);
  for (const auto& mount : spec.mounts) locations.push_back(mount.source);
  for (const auto& location : locations) {
    if (!location.empty()) check_mapped_location(flags, spec.path_map, location);
  }
}

// Whether the words after "--" are a command, once every layer is applied.
bool words_are_command(const Strings& words, const Invocation& invocation, const GcloudBuilder& gcloud) {
  if (words.empty() || words.front().starts_with('-')) return false;

  const auto& job = gcloud.job;
  const bool names_whole_job = !invocation.job.name.empty() || invocation.flags.has(kConfig) || gcloud.layer.has_pools;
  // A command takes the place of a target's program.
  if (!names_whole_job) return job.layer.program_flag.empty();
  // Arguments without a program are for the image's entrypoint.
  return !has_program(job.spec) && job.spec.args.empty();
}

void set_command(const Strings& words, JobSpecBuilder& job) {
  job.spec.program = program_of_command(words.front());
  job.set_args(Strings(words.begin() + 1, words.end()));
}

void apply_trailing_words(const Strings& words, const Invocation& invocation, const SpecRules& rules,
                          GcloudBuilder& gcloud) {
  auto& job = gcloud.job;
  if (job.layer.has_args && !rules.apply_earlier_job) {
    throw usage_error("the program's arguments are given both with --args and after --", "keep one of the two");
  }

  if (rules.takes_command && words_are_command(words, invocation, gcloud)) {
    set_command(words, job);
  } else if (!invocation.job.name.empty() || rules.apply_earlier_job) {
    append(job.spec.args, words);
    for (auto& [kind, role] : job.spec.roles) {
      if (role.args) append(*role.args, words);
    }
  } else {
    job.set_args(words);
  }
}

void apply_command_line(const Invocation& invocation, const SpecRules& rules, GcloudBuilder& gcloud) {
  auto& job = gcloud.job;
  if (invocation.command_line.find_all(kConfig).size() > 1)
    job.notices.ignored("only the last --config counts, as in gcloud");
  apply_layer(invocation.command_line, /*is_target=*/false, gcloud);

  if (invocation.program_args) apply_trailing_words(*invocation.program_args, invocation, rules, gcloud);
  if (!invocation.operands.empty()) {
    if (gcloud.layer.has_display_name) throw usage_error("the job is named twice, also with --display-name");
    job.spec.name = invocation.operands[0];
  }
}

// These files are read here, and what they hold goes into the job.
void warn_of_linked_settings(const Invocation& invocation, Notices& notices) {
  for (const auto& value : invocation.command_line) {
    if (!contains(Strings{"config", "env-file", "overlay"}, value.flag->name)) continue;
    for (const auto& path : value.items) {
      if (!is_file(path)) continue;
      const auto reach = Reach::around(folder_before_links(path), invocation.flags.items(kAllowOutside));
      if (!reach.is_link_out(path)) continue;
      notices.warn(fmt::format("{} is a symbolic link to outside the project, so {} is read", path, real_path(path)));
    }
  }
}

}  // namespace

BuiltSpec build_spec(const Invocation& invocation, const Backend* backend, const SpecRules& rules) {
  const auto backend_has = [&](Feature feature) { return !backend || backend_supports(invocation, feature); };
  JobSpecBuilder job;
  GcloudBuilder gcloud{
      .job = job, .dialect = invocation.dialect, .allowed_outside = invocation.flags.items(kAllowOutside)};
  job.spec.code.installs_source = rules.installs_source;

  const auto project_program = apply_target(invocation.target, gcloud);
  if (!invocation.job.name.empty()) apply_layer(invocation.job.flags, /*is_target=*/true, gcloud);
  std::optional<NativeJob> native;
  if (rules.apply_earlier_job) {
    rules.apply_earlier_job(gcloud);
  } else if (invocation.flags.has(kConfig)) {
    native = apply_config(invocation, rules, gcloud);
  }
  apply_command_line(invocation, rules, gcloud);
  warn_of_linked_settings(invocation, job.notices);
  if (!invocation.project_file.empty()) {
    check_mapped_locations(job.spec, invocation.flags);
    if (backend && backend->info().data.sees_this_machine()) check_saved_folders_are_inside(invocation.flags);
    const auto choices =
        describe_project_choices(invocation, backend, program_chosen_by_project(project_program, job.spec));
    if (!choices.empty()) job.notices.note(choices);
  }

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
  return {.spec = std::move(job.spec), .notices = std::move(job.notices), .native = std::move(native)};
}

ReachOptions read_reach_options(const Invocation& invocation, const JobSpec& spec) {
  ReachOptions options{.allowed = invocation.flags.items(kAllowOutside)};
  const auto* package = invocation.flags.find(invocation.flag_table.named("package-path"));
  if (package && package->is_from_project() && package->text() == spec.code.package_path)
    options.of_package = Reach(package->project_root, options.allowed);
  return options;
}

bool can_be_turned_off(const Flag& flag) {
  return contains(Strings{"flex-start", "gpu", "keep-logs", "max-restarts", "spot"}, flag.name);
}

Strings turned_off_defaults(const Invocation& invocation) {
  Strings names;
  for (const auto& value : invocation.target.flags()) {
    if (!can_be_turned_off(*value.flag)) continue;
    const auto is_off = [](const std::string& text) { return text == "false" || text == "0" || text.ends_with(":0"); };
    const bool is_turned_off = !is_off(value.text()) && is_off(invocation.flags.get(*value.flag));
    if (is_turned_off && !contains(names, value.flag->name)) names.emplace_back(value.flag->name);
  }
  return names;
}

void check_job_flags(const FlagValues& flags) {
  JobSpecBuilder job;
  GcloudBuilder gcloud{.job = job, .dialect = native_dialect(), .allowed_outside = flags.items(kAllowOutside)};
  apply_layer(flags, /*is_target=*/true, gcloud);
}

}  // namespace train::cli
