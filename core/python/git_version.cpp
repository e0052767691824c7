#include "core/python/git_version.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/document/json.hpp"
#include "core/os/files.hpp"
#include "core/os/git.hpp"
#include "core/os/process.hpp"

namespace train {
namespace {

constexpr const char* kDigits = "0123456789";

// "1.2rc1" for both "v1.2rc1" and "my-app2-v1.2-rc1".
std::string version_in_tag(const std::string& tag) {
  const auto first_dot = tag.find('.');
  const auto before_number = first_dot == std::string::npos ? tag.find_last_not_of(kDigits)
                                                            : tag.substr(0, first_dot).find_last_not_of(kDigits);
  const auto version = cut(tag.substr(before_number + 1), "+").first;  // npos + 1 is 0

  const auto suffix_start = std::min(version.find_first_not_of("0123456789."), version.size());
  auto release = trim_trailing(version.substr(0, suffix_start), '.');
  if (release.empty() || !is_digit(release[0])) return "0.0";

  auto suffix = lower(version.substr(suffix_start));
  std::erase_if(suffix, [](char c) { return !is_alnum(c); });
  const auto word = suffix.substr(0, suffix.find_last_not_of(kDigits) + 1);
  if (contains(Strings{"a", "alpha", "b", "beta", "rc"}, word)) return release + suffix;
  if (word == "post" || word == "dev") return release + "." + suffix;
  return release;
}

std::string next_version(const std::string& version) {
  if (contains(version, ".dev")) return cut(version, ".dev").first;
  const auto number_start = version.find_last_not_of(kDigits) + 1;
  const auto number = to_integer(version.substr(number_start)).value_or(0);
  return version.substr(0, number_start) + std::to_string(number + 1);
}

}  // namespace

bool takes_version_from_git(const PythonProject& project) {
  auto text = to_json(project.pyproject["build-system"]["requires"]);
  for (const char* name : {"setup.py", "setup.cfg"}) {
    if (project.reach.has_file(project.folder / name)) text += read_file(project.folder / name);
  }
  text = kebab_case(text);

  const Strings plugins{"setuptools-scm", "use-scm-version", "hatch-vcs",           "flit-scm",
                        "versioningit",   "-git-versioning", "-dynamic-versioning", "pbr=true"};
  const bool has_plugin = std::ranges::any_of(plugins, [&](const std::string& name) { return contains(text, name); });
  return has_plugin || project.pyproject["tool"]["pdm"]["version"]["source"].text() == "scm";
}

std::optional<std::string> version_from_git(const Path& folder) {
  if (!repository_root(real_path(folder)) || !find_program("git")) return std::nullopt;

  const bool has_commit = run_git(folder, {"rev-parse", "--quiet", "--verify", "HEAD"}).exit_code == 0;
  if (!has_commit) return "0.1.dev0";
  const auto description =
      inspect_work_tree(folder, {"describe", "--tags", "--long", "--dirty", "--always", "--match", "*[0-9]*"});
  if (description.exit_code != 0) return std::nullopt;
  return version_of_description(trim(description.output));
}

std::string version_of_description(std::string description) {
  constexpr std::string_view kDirty = "-dirty";
  const bool is_dirty = description.ends_with(kDirty);
  if (is_dirty) description.resize(description.size() - kDirty.size());
  const char* changes = is_dirty ? ".dirty" : "";

  // TAG-DISTANCE-gCOMMIT, where the tag may have dashes too. Without a tag there is only the commit.
  auto parts = split(description, "-");
  if (parts.size() < 3) return fmt::format("0.1.dev0+g{}{}", description, changes);
  const auto commit = parts[parts.size() - 1];
  const auto distance = parts[parts.size() - 2];
  parts.resize(parts.size() - 2);

  auto version = version_in_tag(join(parts, "-"));
  if (distance == "0" && !is_dirty) return version;
  return fmt::format("{}.dev{}+{}{}", next_version(version), distance, commit, changes);
}

}  // namespace train
