#include <fcntl.h>
#include <fmt/format.h>

#include "backends/registry.hpp"
#include "cli/commands/commands.hpp"
#include "cli/commands/common/project_scan.hpp"
#include "core/document/yaml.hpp"
#include "core/os/files.hpp"
#include "core/os/project_root.hpp"
#include "core/spec/spec_file.hpp"

namespace train::cli {
namespace {

// A long list would bury the few that matter.
constexpr std::size_t kMaxFoundJobs = 12;

// A file in a folder between here and the root would hide the new one.
void refuse_existing_file(const std::string& root) {
  for (auto folder = real_path("."); path_below(root, folder); folder = parent_path(folder)) {
    const auto path = join_path(folder, kProjectFile);
    std::error_code ignored;
    if (!std::filesystem::exists(std::filesystem::symlink_status(path, ignored))) continue;
    throw usage_error(path + " already exists", "edit it, or remove it to start again");
  }
}

std::string targets_section(const std::string& name, bool is_default) {
  const auto default_line = is_default ? "default: " + name : "# default: " + name;
  return fmt::format(R"({}

# Where jobs run: `train run --target NAME`. A key is any flag of `train run`.
targets:
  {}:
    backend: {}
  # cluster:
  #   backend: kubernetes
  #   image: python:3.12
)",
                     default_line, name, local_backend().info().name);
}

std::string jobs_section(const std::vector<FoundJob>& jobs) {
  const std::string heading =
      "# What runs: `train run NAME`. Keys are flags here too, and paths are relative to this file.\n";
  if (jobs.empty()) return heading + "# jobs:\n#   train:\n#     script: train.py\n#     args: [--epochs, \"3\"]\n";

  Value entries;
  for (const auto& job : jobs) entries.set(job.name, job.flags);
  return heading + to_yaml(Map{{"jobs", entries}});
}

// Under a name that the user has given to another backend, the project's target would not run on this machine.
std::string name_for_local_target(const Targets& targets) {
  auto name = local_backend().info().name;
  while (contains(targets.names(), name)) name += "-project";
  return name;
}

void report_new_file(Terminal& terminal, const std::string& path, const std::vector<FoundJob>& jobs) {
  Strings names;
  for (const auto& job : jobs) names.push_back(job.name);
  if (names.empty()) {
    terminal.note(fmt::format("wrote {}, with no jobs: no script or entry point was found", path));
    terminal.note("try `train run -- COMMAND`");
  } else {
    terminal.note(fmt::format("wrote {}, with {}: {}", path, count_of(names.size(), "job"), join(names, ", ")));
    terminal.note(fmt::format("try `train run {}`", names.front()));
  }
}

void run_init(Invocation& invocation) {
  auto& terminal = invocation.terminal;
  const auto root = find_project_root(".");
  if (!root) {
    throw usage_error(absolute_path(".") + " is a home folder or a shared one, not a project",
                      "run `train init` in your project's folder");
  }
  refuse_existing_file(*root);

  auto jobs = find_jobs_in(*root);
  const auto found = jobs.size();
  if (found > kMaxFoundJobs) jobs.resize(kMaxFoundJobs);

  // A project's default would override the user's.
  const Targets targets(invocation.flag_table);
  const auto& users_default = targets.users_default_name();
  const auto target = name_for_local_target(targets);
  const auto text = fmt::format("apiVersion: {}\n{}\n{}", kFileVersion, targets_section(target, users_default.empty()),
                                jobs_section(jobs));

  const auto path = join_path(*root, kProjectFile);
  constexpr unsigned kReadAndWrite = 0666;
  File::open_with(path, O_WRONLY | O_CREAT | O_EXCL, kReadAndWrite).write(text);

  report_new_file(terminal, path, jobs);
  if (found > jobs.size()) {
    terminal.note(fmt::format("left out {}; `train run FILE` runs any", count_of(found - jobs.size(), "more script")));
  }
  if (!users_default.empty()) {
    terminal.note(
        fmt::format("your target {} stays the default; --target {} runs on this machine", users_default, target));
  }
}

}  // namespace

Command init_command() {
  return {.name = "init",
          .summary = "Write a first .train.yaml, with the project's scripts as jobs",
          .prints_records = false,
          .uses_target = false,
          .run = run_init};
}

}  // namespace train::cli
