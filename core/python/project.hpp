#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/document/value.hpp"
#include "core/os/paths.hpp"
#include "core/os/reach.hpp"

namespace train {

// What a folder's pyproject.toml and setup.py say. None of the project's code is run.
struct PythonProject {
  // What `pip install .` is good for.
  enum class Build : std::uint8_t {
    // The project names a build system, or has a setup.py.
    declared,
    // It names none but looks like a package, so setuptools may or may not be able to build it.
    tentative,
    // It is only scripts and their dependencies.
    unneeded,
    // Its build system refuses to build it.
    impossible,
  };

  Path folder;
  // What its files may refer to. A link that leads elsewhere is not sent, so it is not read either.
  Reach reach;
  // Null without that file.
  Value pyproject;
  std::string name;
  Build build = Build::declared;
};

// Nothing if `folder` holds no project. A pyproject.toml that only configures tools describes none.
std::optional<PythonProject> read_python_project(const Path& folder, const Reach& reach);

// The lines of a requirements file that is read from `top`, a folder. Nothing if only a build can tell.
std::optional<Strings> declared_dependencies(const PythonProject& project, const Path& top);

// Whether the project says where its dependencies come from in a way that only uv reads.
bool has_uv_sources(const PythonProject& project);

// Whether `folder` has a pyproject.toml or a setup.py.
bool has_build_file(const Path& folder);

// Whether `folder` keeps its importable code in src/, rather than src/ being a package itself.
bool has_src_layout(const Path& folder);

// https://packaging.python.org/en/latest/specifications/name-normalization/
std::string normalized_project_name(std::string_view name);

}  // namespace train
