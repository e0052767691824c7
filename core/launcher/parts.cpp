#include "core/launcher/parts.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "core/launcher/frameworks.hpp"
#include "core/launcher/metrics.hpp"

namespace train {
namespace {

bool has_dependencies(const JobSpec& spec, const Bundle& bundle) {
  const auto& dependencies = bundle.dependencies;
  return !dependencies.uv_project.empty() || !dependencies.subfolder.empty() ||
         !dependencies.requirements_files.empty() || !spec.code.extra_requirements.empty() || !bundle.packages.empty();
}

bool uses_pip(const JobSpec& spec, const Bundle& bundle) {
  return has_dependencies(spec, bundle) || !bundle.project.folder.empty();
}

// A script that is started by its first line, or by bash.
bool needs_interpreter(const Bundle& bundle) {
  return std::ranges::any_of(bundle.scripts, [](const auto& script) {
    const auto& program = script.second.front();
    return program.starts_with("./") || program == "bash";
  });
}

// A command counts too, since its first word may be the launcher's --python.
bool may_start_python(const JobSpec& spec) {
  return std::ranges::any_of(spec.roles, [&](const auto& role) {
    const auto kind = program_of(spec, role.first).kind;
    return kind != Program::Kind::shell && kind != Program::Kind::entrypoint;
  });
}

bool uses_first_host(const JobSpec& spec) {
  using Source = FrameworkVariable::Source;
  return std::ranges::any_of(framework_variables(spec), [](const FrameworkVariable& variable) {
    return variable.source == Source::first_host || variable.source == Source::rendezvous_address;
  });
}

}  // namespace

bool installs_anything(const JobSpec& spec, const Bundle& bundle) {
  return uses_pip(spec, bundle) || !bundle.dependencies.conda_file.empty() || !spec.code.setup.empty();
}

bool can_share_environment(const JobSpec& spec, const Bundle& bundle) {
  return installs_anything(spec, bundle) && spec.code.setup.empty() && !bundle.dependencies.include_editable_code;
}

bool needs_preparation(const JobSpec& spec, const Bundle& bundle) {
  return !bundle.files.empty() || installs_anything(spec, bundle);
}

LauncherParts launcher_parts(const JobSpec& spec, const Bundle& bundle, const LauncherFeatures& features) {
  const bool unpacks = !bundle.files.empty();
  const bool fetches = !bundle.remote_files.empty();
  const bool downloads = features.downloads && (unpacks || fetches);
  const bool moves_paths = features.moves_paths && !bundle.text_files.empty();
  const bool creates_folders = features.creates_saved_folders && !spec.save_dirs.empty();
  const bool installs = installs_anything(spec, bundle);
  const bool shares = features.shares_environments && can_share_environment(spec, bundle);
  const bool uses_conda = !bundle.dependencies.conda_file.empty();
  const bool installs_dependencies = has_dependencies(spec, bundle) || shares;
  const bool has_import_folder = !bundle.import_folder.empty();
  const bool collects = collects_metrics(spec, bundle);
  const bool stores = features.keeps_logs || features.saves_folders;
  const bool transfers = stores || features.copies_in;
  const bool relays = features.relays_output || stores;
  const bool supervises = features.supervises || features.reports_exit_code || relays;

  const std::vector<std::pair<const char*, bool>> conditions{
      {"start_line", features.prints_start_line},
      {"messages", true},
      {"options", true},
      {"lists", fetches || moves_paths || installs_dependencies || transfers || creates_folders || collects},

      {"read_tf_config", features.reads_tf_config},
      {"role", true},
      {"tf_config", sets_tf_config(spec)},
      {"first_host", uses_first_host(spec)},
      {"framework_variables", true},
      // This one has no file. It is only the option --framework.
      {"named_framework", spec.framework != Framework::none},

      {"work_directory", needs_preparation(spec, bundle)},
      {"copy", unpacks || fetches},
      {"download", downloads},
      {"unpack", unpacks},
      {"fetch", fetches},
      {"move_paths", moves_paths},

      {"python", may_start_python(spec) || installs || downloads || has_import_folder || collects},
      {"venv", installs},
      {"setup", !spec.code.setup.empty()},
      {"pip", uses_pip(spec, bundle) || shares},
      {"conda", uses_conda},
      {"uv_project", !bundle.dependencies.uv_project.empty()},
      {"dependencies", installs_dependencies},
      {"project", !bundle.project.folder.empty()},
      {"own_environment", installs},
      {"shared_environment", shares},
      {"project_layer", shares && !bundle.project.folder.empty()},
      {"import_folder", has_import_folder},
      {"create_folders", creates_folders},
      {"interpreter", needs_interpreter(bundle)},
      {"collect", collects},
      // These have no file.
      {"trial", spec.search || spec.env.contains(kTrialIdVariable)},
      {"needs_python", uses_pip(spec, bundle)},
      {"unshared", installs && !shares},
      {"own_conda", uses_conda && !shares},
      {"shared_conda", uses_conda && shares},
      {"subfolder", !bundle.dependencies.subfolder.empty()},
      {"start_folder", !spec.code.start_folder.empty()},
      {"reuse", features.prepares_once && installs},

      {"tools", relays || transfers},
      {"transfer", transfers},
      {"grant", transfers && features.uses_grants},
      {"copy_in", features.copies_in},
      {"download_folder", features.copies_in && features.uses_grants},
      {"store", stores},
      {"upload", stores && features.uses_grants},
      {"keep_log", features.keeps_logs},
      {"send_log", features.keeps_logs},
      {"mask", features.keeps_logs && !spec.secrets.empty()},
      {"save", features.saves_folders},

      {"helpers", relays},
      {"relay", relays},
      {"supervise", supervises},
      {"restart", features.supervises && (spec.max_restarts > 0 || spec.spot)},
      {"deadline", features.supervises && spec.max_run_time},
      {"report", features.reports_exit_code},
      // This one has no file.
      {"unrelayed", supervises && !relays},
  };

  LauncherParts parts;
  for (const auto& [name, is_needed] : conditions) {
    if (is_needed) parts.insert(name);
  }
  return parts;
}

}  // namespace train
