#pragma once

#include <optional>
#include <string>

namespace train {

constexpr const char* kProjectFile = ".train.yaml";

// A home folder, the folders above it and shared ones such as /tmp are never a project, even with a repository of
// dotfiles in them. `folder` is a real path.
bool can_be_project(const std::string& folder);

// The root of the git repository that `folder` is in. Outside git it is the nearest folder with a pyproject.toml or a
// .train.yaml, and else `folder` itself. The result is a real path. Nothing if `folder` cannot be a project.
std::optional<std::string> find_project_root(const std::string& folder);

}  // namespace train
