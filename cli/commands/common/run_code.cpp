#include "cli/commands/common/run_code.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/commands/common/run_program.hpp"
#include "cli/commands/common/submit_flags.hpp"
#include "core/os/paths.hpp"
#include "core/os/project_root.hpp"

namespace train::cli {
namespace {

// The last value of a flag that another folder declares, or "".
std::string value_of_flag(const Invocation& invocation, std::string_view name) {
  return invocation.flags.get(invocation.flag_table.named(name));
}

bool needs_project(const Invocation& invocation, const JobSpec& spec) {
  const auto& code = spec.code;
  const bool runs_in_place = !value_of_flag(invocation, "work-dir").empty();
  // A gcloud config names a module, and the archives that hold it.
  const bool runs_from_archives =
      invocation.flags.has(kConfig) && !code.packages.empty() && spec.program.kind == Program::Kind::module;
  // An image's entrypoint cannot receive code.
  return has_program(spec) && code.source.empty() && code.package_path.empty() && !runs_in_place && !runs_from_archives;
}

bool has_nothing_to_send(const std::string& root) {
  return std::ranges::all_of(list_folder(root), [](const std::string& name) { return name == ".git"; });
}

void send_script_alone(const std::string& folder, BuiltSpec& built) {
  const auto& program = built.spec.program;
  if (program.kind != Program::Kind::script) {
    throw usage_error(fmt::format("{} is a home folder or a shared one, which is not sent as a project", folder),
                      "run this in your project's folder, or name the folder to send with --source");
  }
  built.notices.note(fmt::format("{} is a home folder or a shared one, so only {} is sent", folder, program.words[0]));
}

// A script is found in the project by its path, which a link to one of the folders above would hide.
void locate_script(const std::string& root, BuiltSpec& built) {
  auto& program = built.spec.program;
  if (program.kind != Program::Kind::script || !is_file(program.words[0])) return;
  auto& script = program.words[0];
  if (path_below(root, absolute_path(script))) return;

  const auto in_real_folder = join_path(real_path(parent_path(script)), base_name(script));
  if (path_below(root, in_real_folder)) {
    script = in_real_folder;
  } else {
    built.notices.note(
        fmt::format("{} is outside the project {}, so it is sent without the files next to it", script, root));
  }
}

void send_project(const std::string& folder, BuiltSpec& built) {
  const auto root = find_project_root(folder);
  if (!root) {
    send_script_alone(folder, built);
    return;
  }
  if (has_nothing_to_send(*root)) return;

  auto& code = built.spec.code;
  code.source = *root;
  if (code.start_folder.empty()) code.start_folder = path_below(*root, folder).value_or("");
  if (!code.start_folder.empty()) {
    built.notices.note(fmt::format("the project is {}, and the job starts in its folder {}", *root, code.start_folder));
  }
  locate_script(*root, built);
}

}  // namespace

void add_project_code(const Invocation& invocation, BuiltSpec& built) {
  auto& code = built.spec.code;
  // A job's paths are relative to its file, and so are those in its command and arguments.
  const auto folder = real_path(invocation.job.name.empty() ? "." : invocation.job.folder);

  // A config that names its source also says where to start.
  const bool has_source_flag = !code.source.empty() && code.source == value_of_flag(invocation, "source");
  if (has_source_flag) {
    code.start_folder = path_below(real_path(code.source), folder).value_or("");
  } else if (needs_project(invocation, built.spec) && (!built.native || built.native->needs_project)) {
    send_project(folder, built);
  }

  const bool install_is_only_the_default = value_of_flag(invocation, "install").empty();
  if (code.source.empty() && install_is_only_the_default) code.installs_source = false;
}

}  // namespace train::cli
