#include "core/launcher/parts.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "core/launcher/frameworks.hpp"

namespace train {
namespace {

bool uses_pip(const Bundle& bundle) { return !bundle.packages.empty() || !bundle.requirements.empty(); }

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
  return uses_pip(bundle) || !spec.code.setup.empty();
}

bool needs_preparation(const JobSpec& spec, const Bundle& bundle) {
  return !bundle.files.empty() || installs_anything(spec, bundle);
}

LauncherParts launcher_parts(const JobSpec& spec, const Bundle& bundle, const LauncherFeatures& features) {
  const bool unpacks = !bundle.files.empty();
  const bool fetches = !bundle.remote_files.empty();
  const bool downloads = features.downloads && (unpacks || fetches);
  const bool moves_paths = features.moves_paths && !bundle.text_files.empty();
  const bool installs = installs_anything(spec, bundle);

  const std::vector<std::pair<const char*, bool>> conditions{
      {"messages", true},
      {"options", true},
      {"lists", fetches || moves_paths || uses_pip(bundle)},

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

      {"python", may_start_python(spec) || installs || downloads},
      {"venv", installs},
      {"setup", !spec.code.setup.empty()},
      {"pip", uses_pip(bundle)},
      {"reuse", features.prepares_once && installs},

      {"supervise", features.supervises || features.reports_exit_code},
      {"report", features.reports_exit_code},
  };

  LauncherParts parts;
  for (const auto& [name, is_needed] : conditions) {
    if (is_needed) parts.insert(name);
  }
  return parts;
}

}  // namespace train
