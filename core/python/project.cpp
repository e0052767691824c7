#include "core/python/project.hpp"

#include <algorithm>

#include "core/document/document.hpp"
#include "core/document/toml.hpp"
#include "core/python/poetry.hpp"

namespace train {
namespace {

bool is_false(const Value& value) { return value.type() == Value::Type::boolean && !value.is_true(); }

// Whether there is a package or module with the project's own name, where build systems look for one.
bool has_eponymous_module(const PythonProject& project) {
  const auto module = replace_all(normalized_project_name(project.name), "-", "_");
  if (module.empty()) return false;
  return std::ranges::any_of(Strings{module, module + ".py", "src/" + module, "src/" + module + ".py"},
                             [&](const std::string& path) { return path_exists(project.folder / path); });
}

bool looks_like_package(const PythonProject& project) {
  const auto& metadata = project.pyproject["project"];
  const bool needs_installation = metadata.has("scripts") || metadata.has("entry-points") || metadata.has("dynamic");
  const bool configures_setuptools =
      project.pyproject["tool"].has("setuptools") || is_file(project.folder / "setup.cfg");
  return needs_installation || configures_setuptools || has_src_layout(project.folder) || has_eponymous_module(project);
}

PythonProject::Build kind_of_build(const PythonProject& project) {
  using enum PythonProject::Build;
  const auto& tools = project.pyproject["tool"];
  const auto& backend = project.pyproject["build-system"]["build-backend"].text();
  const bool has_setup_script = project.reach.has_file(project.folder / "setup.py");

  if (is_false(tools["poetry"]["package-mode"]) && (contains(backend, "poetry") || !has_setup_script))
    return impossible;
  if (is_false(tools["uv"]["package"])) return unneeded;
  if (contains(backend, "poetry") && !tools["poetry"].has("packages") && !has_eponymous_module(project))
    return unneeded;
  if (has_setup_script || project.pyproject.has("build-system")) return declared;
  return project.pyproject.has("project") && looks_like_package(project) ? tentative : unneeded;
}

// https://setuptools.pypa.io/en/latest/userguide/pyproject_config.html#dynamic-metadata
std::optional<Strings> dependencies_from_files(const PythonProject& project) {
  const auto& files = project.pyproject["tool"]["setuptools"]["dynamic"]["dependencies"]["file"];
  if (files.empty()) return std::nullopt;

  Strings lines;
  for (const auto& name : files.is_list() ? files.texts() : Strings{files.text()}) {
    if (!project.reach.includes(project.folder / name)) return std::nullopt;
    append(lines, split(read_text_file(project.folder / name), "\n"));
  }
  return lines;
}

}  // namespace

std::optional<PythonProject> read_python_project(const Path& folder, const Reach& reach) {
  const auto path = folder / "pyproject.toml";
  const auto text = reach.has_file(path) ? read_text_file(path) : "";
  const bool describes_project =
      contains(text, "[build-system]") || contains(text, "[project]") || contains(text, "[tool.poetry");
  if (!describes_project && !reach.has_file(folder / "setup.py")) return std::nullopt;

  PythonProject project{.folder = folder, .reach = reach, .pyproject = parse_toml(text, path)};
  project.name = project.pyproject["project"]["name"].text();
  if (project.name.empty()) project.name = project.pyproject["tool"]["poetry"]["name"].text();
  project.build = kind_of_build(project);
  return project;
}

std::optional<Strings> declared_dependencies(const PythonProject& project, const Path& top) {
  const auto& metadata = project.pyproject["project"];
  const auto& poetry = project.pyproject["tool"]["poetry"];
  if (metadata.has("dependencies")) return metadata["dependencies"].texts();
  if (poetry.has("dependencies")) return poetry_requirements(poetry["dependencies"], project.folder, top);
  if (contains(metadata["dynamic"].texts(), "dependencies")) return dependencies_from_files(project);

  const bool is_described = project.pyproject.has("project") || !poetry.is_null();
  if (is_described) return Strings();
  return std::nullopt;
}

bool has_uv_sources(const PythonProject& project) {
  const auto& uv = project.pyproject["tool"]["uv"];
  return uv.has("sources") || uv.has("index");
}

bool has_build_file(const Path& folder) { return is_file(folder / "pyproject.toml") || is_file(folder / "setup.py"); }

bool has_src_layout(const Path& folder) {
  const auto src = folder / "src";
  if (!is_folder(src) || path_exists(src / "__init__.py")) return false;

  const auto is_module = [](const std::string& name) { return name.ends_with(".py"); };
  return std::ranges::any_of(list_folder(src), [&](const std::string& name) {
    if (!is_folder(src / name)) return is_module(name);
    // A namespace package holds only other packages.
    return std::ranges::any_of(list_folder(src / name), [&](const std::string& child) {
      return is_module(child) || is_file(src / name / child / "__init__.py");
    });
  });
}

std::string normalized_project_name(std::string_view name) {
  std::string normalized;
  for (const char c : lower(name)) {
    const bool is_separator = c == '-' || c == '_' || c == '.';
    if (!is_separator) {
      normalized += c;
    } else if (!normalized.ends_with('-')) {
      normalized += '-';
    }
  }
  return normalized;
}

}  // namespace train
