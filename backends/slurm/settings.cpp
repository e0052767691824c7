#include "backends/slurm/settings.hpp"

#include <fmt/format.h>

#include "backends/common/python_setting.hpp"
#include "core/base/error.hpp"
#include "core/base/unicode.hpp"
#include "core/os/paths.hpp"

namespace train::slurm {
namespace {

std::pair<std::string, std::string> parse_sbatch_option(const std::string& text) {
  auto [name, value] = cut(text.starts_with("--") ? text.substr(2) : text, "=");
  if (name.size() < 2 || name.starts_with('-') || !only_alnum_or(name, "-_")) {
    throw usage_error(fmt::format("'{}' is not a long option of sbatch", text),
                      "write it like exclusive or mail-type=END")
        .at("--sbatch-option");
  }
  return {name, value};
}

}  // namespace

Settings parse_settings(const SettingValues& values) {
  Settings settings{.host = values.get(kSsh), .folder = values.get(kSlurmDir, ".train")};
  if (settings.host.starts_with('-') || has_control(settings.host) || contains(settings.host, " ")) {
    throw usage_error("--ssh takes one host, such as login or me@login.example",
                      "put its port, key and jump host in ~/.ssh/config");
  }
  // Slurm expands the first two in a job's folder, and the lists of a container's mounts cannot hold the others.
  if (settings.folder.find_first_of("%\\,:") != std::string::npos || has_control(settings.folder)) {
    throw usage_error("--slurm-dir cannot have any of % \\ , : in its path");
  }
  if (contains(settings.folder, "$")) {
    throw usage_error("--slurm-dir is a path, in which no variable is expanded",
                      "write it out; `echo $NAME` on the login node prints a variable");
  }

  for (const auto* setting : {&kPartition, &kAccount, &kQos, &kConstraint}) {
    if (values.has(*setting))
      settings.options.emplace_back(setting == &kAccount ? "account" : setting->name, values.get(*setting));
  }
  for (const auto& text : values.all(kSbatchOption)) settings.options.push_back(parse_sbatch_option(text));

  static const std::map<std::string, ContainerRuntime> kRuntimes{
      {"none", ContainerRuntime::none}, {"pyxis", ContainerRuntime::pyxis}, {"apptainer", ContainerRuntime::apptainer}};
  if (values.has(kContainerRuntime))
    settings.runtime = kRuntimes.at(parse_choice(values.get(kContainerRuntime), kContainerRuntime.choices));
  if (values.has(kPython)) settings.python = values.get(kPython);
  return settings;
}

std::string resolve_path(const std::string& path, const std::string& folder, const std::string& home) {
  if (path == "~" || path.starts_with("~/")) return normal_path(home + path.substr(1));
  return normal_path(Path(folder) / path);
}

}  // namespace train::slurm
