#include "core/python/requirements.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <sstream>

#include "core/base/error.hpp"
#include "core/document/document.hpp"
#include "core/os/files.hpp"
#include "core/python/project.hpp"

namespace train {
namespace {

// The value in "-r VALUE", "-rVALUE", "--requirement VALUE" or "--requirement=VALUE".
std::optional<std::string> option_value(const std::string& line, const std::string& short_name,
                                        const std::string& long_name) {
  std::string value;
  if (line.starts_with(long_name + " ") || line.starts_with(long_name + "=")) {
    value = trim(line.substr(long_name.size() + 1));
  } else if (line.starts_with(short_name)) {
    value = trim(line.substr(short_name.size()));
  } else {
    return std::nullopt;
  }

  const bool is_quoted = value.size() > 1 && (value[0] == '"' || value[0] == '\'') && value.back() == value[0];
  return is_quoted ? value.substr(1, value.size() - 2) : value;
}

// An absolute path is one in the image, and a variable is the replica's.
bool is_relative_location(const std::string& text) {
  return !text.empty() && !text.starts_with('/') && !contains(text, ":") && !contains(text, "${");
}

// The folder or archive that a requirement installs, without its extras, markers and options. Empty for a name or URL.
std::string path_in_requirement(std::string requirement) {
  for (const char* end : {";", " --", "#"}) requirement = cut(requirement, end).first;
  // In "NAME @ LOCATION". A URL or a path may have an @ of its own, as in git+ssh://git@host/a.git@v1.
  const auto separator = requirement.find_first_of("@/:");
  if (separator != std::string::npos && requirement[separator] == '@') requirement.erase(0, separator + 1);
  requirement = trim(cut(requirement, "[").first);
  const bool is_file_url = requirement.starts_with("file:");
  if (is_file_url) requirement = cut(requirement, ":").second;

  const bool is_archive =
      requirement.ends_with(".whl") || requirement.ends_with(".tar.gz") || requirement.ends_with(".zip");
  const bool is_path = is_file_url || is_archive || requirement.starts_with('.') || contains(requirement, "/");
  return is_path && is_relative_location(requirement) ? requirement : "";
}

// https://pip.pypa.io/en/stable/reference/requirements-file-format/
class PipFileReader {
 public:
  PipFileReader(Path top, const Reach& reach) : top_(std::move(top)), reach_(reach) {}

  void read_file(const Path& path) {
    const auto file = absolute_path(path);
    if (contains(references.neighbours, file)) return;
    references.neighbours.push_back(file);
    if (!reach_.has_file(file)) return;

    // pip takes a comment in any encoding that the locale has.
    const auto text = read_text_file(file, StrayBytes::keep);
    const Path folder = parent_path(file);
    std::istringstream lines(replace_all(text, "\\\n", ""));
    for (std::string line; std::getline(lines, line);) read_line(line, folder);
  }

  void read_lines(const Strings& lines, const Path& folder) {
    for (const auto& line : lines) read_line(line, folder);
  }

  RequirementsReferences references;

 private:
  void read_line(const std::string& written, const Path& folder) {
    const auto line = trim(cut(" " + replace_all(written, "\t", " "), " #").first);
    if (line.empty()) return;

    auto included = option_value(line, "-r", "--requirement");
    if (!included) included = option_value(line, "-c", "--constraint");
    const auto links = option_value(line, "-f", "--find-links");
    const auto editable = option_value(line, "-e", "--editable");

    if (included) {
      if (is_relative_location(*included)) read_file(folder / *included);
    } else if (links) {
      if (is_relative_location(*links)) add_links(*links, folder);
    } else if (editable) {
      references.has_editable = true;
      add_requirement(is_folder(top_ / *editable) ? "./" + *editable : *editable);
    } else if (!line.starts_with('-')) {
      add_requirement(line);
    }
  }

  // pip looks beside the file first, and does not mind if the folder is nowhere.
  void add_links(const std::string& links, const Path& folder) {
    if (path_exists(folder / links)) {
      references.neighbours.push_back(absolute_path(folder / links));
    } else if (path_exists(top_ / links)) {
      references.from_top.push_back(absolute_path(top_ / links));
    }
  }

  void add_requirement(const std::string& requirement) {
    const auto path = path_in_requirement(requirement);
    if (!path.empty()) references.from_top.push_back(absolute_path(top_ / path));
  }

  Path top_;
  const Reach& reach_;
};

// uv writes each package's source on a line of its own, and a lock may be far larger than any document that we parse.
Strings local_sources_in_lock(const std::string& lock_text) {
  Strings paths;
  std::istringstream lines(lock_text);
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("source = { ")) continue;
    const auto location = cut(cut(line, "\"").second, "\"").first;
    if (is_relative_location(location) && !contains(paths, location)) paths.push_back(location);
  }
  return paths;
}

void warn_if_lock_is_stale(const PythonProject& project, const std::string& lock_text, Notices& notices) {
  for (const auto& requirement : project.pyproject["project"]["dependencies"].texts()) {
    const auto name = normalized_project_name(requirement.substr(0, requirement.find_first_of(" <>=!~[;@(")));
    if (contains(lock_text, fmt::format("name = \"{}\"", name))) continue;
    notices.warn(fmt::format("uv.lock does not have {}, which pyproject.toml lists; run `uv lock`", name));
  }
}

}  // namespace

RequirementsKind requirements_kind(const Path& path) {
  const auto name = base_name(path);
  if (name == "uv.lock") return RequirementsKind::uv_lock;
  if (name == "pyproject.toml") return RequirementsKind::pyproject;
  if (name.ends_with(".yml") || name.ends_with(".yaml")) return RequirementsKind::conda;

  const Strings other_tools{"poetry.lock", "pdm.lock",     "pixi.lock", "pixi.toml",
                            "Pipfile",     "Pipfile.lock", "setup.py",  "setup.cfg"};
  if (contains(other_tools, name)) {
    throw usage_error("cannot install from a " + name,
                      "give a pip requirements file, a pyproject.toml, a uv.lock or a conda environment.yml");
  }
  return RequirementsKind::pip;
}

RequirementsReferences references_in_pip_file(const Path& path, const Path& top, const Reach& reach) {
  PipFileReader reader(top, reach);
  reader.read_file(path);
  return reader.references;
}

RequirementsReferences references_in_pip_lines(const Strings& lines, const Path& top, const Reach& reach) {
  PipFileReader reader(top, reach);
  reader.read_lines(lines, top);
  return reader.references;
}

RequirementsReferences references_in_conda_file(const Path& path, const Reach& reach, Notices& notices) {
  const auto environment = read_document(path);
  if (!environment["dependencies"].is_list()) {
    throw usage_error(path.string() + " is not a conda environment file: it has no list of dependencies");
  }
  if (environment.has("variables")) {
    notices.ignored(fmt::format("the variables in {} are not set; give them with --env", path.string()));
  }

  // conda runs pip in the file's own folder.
  Strings pip_lines;
  for (const auto& dependency : environment["dependencies"].items()) append(pip_lines, dependency["pip"].texts());
  const auto for_pip = references_in_pip_lines(pip_lines, parent_path(absolute_path(path)), reach);

  RequirementsReferences references{.neighbours = {absolute_path(path)}, .has_editable = for_pip.has_editable};
  append(references.neighbours, for_pip.neighbours);
  append(references.neighbours, for_pip.from_top);
  return references;
}

RequirementsReferences references_in_uv_project(const Path& folder, const Path& lock, const Reach& reach,
                                                Notices& notices) {
  const auto project = read_python_project(folder, reach);
  if (!project) throw usage_error(lock.string() + " requires the pyproject.toml that it was made from, beside it");

  RequirementsReferences references{.neighbours = {absolute_path(folder / "pyproject.toml")}};
  const auto add_neighbour = [&](const Path& path) {
    const bool is_new =
        absolute_path(path) != absolute_path(folder) && !contains(references.neighbours, absolute_path(path));
    if (is_new) references.neighbours.push_back(absolute_path(path));
  };

  if (lock.empty()) {
    for (const auto& [name, source] : project->pyproject["tool"]["uv"]["sources"].members()) {
      if (is_relative_location(source["path"].text())) add_neighbour(folder / source["path"].text());
    }
    return references;
  }

  const auto lock_text = read_file(lock, ErrorKind::usage);
  warn_if_lock_is_stale(*project, lock_text, notices);
  add_neighbour(lock);
  // In a workspace, the lock is beside the root's pyproject.toml.
  const Path workspace = parent_path(lock);
  add_neighbour(workspace / "pyproject.toml");
  for (const auto& source : local_sources_in_lock(lock_text)) add_neighbour(workspace / source);
  return references;
}

}  // namespace train
