#include "core/os/project_root.hpp"

#include "core/os/environment.hpp"
#include "core/os/paths.hpp"

namespace train {
namespace {

bool has_project_file(const Path& folder) {
  return is_file(folder / "pyproject.toml") || is_file(folder / kProjectFile);
}

}  // namespace

bool can_be_project(const std::string& folder) {
  std::error_code ignored;
  const auto permissions = std::filesystem::status(folder, ignored).permissions();
  const bool is_shared = (permissions & std::filesystem::perms::sticky_bit) != std::filesystem::perms::none;
  const bool holds_home = path_below(folder, real_path(home_folder())).has_value();
  return folder != "/" && !is_shared && !holds_home;
}

std::optional<std::string> find_project_root(const std::string& folder) {
  auto start = real_path(folder);
  if (!can_be_project(start)) return std::nullopt;

  auto repository = repository_root(start);
  if (repository && can_be_project(*repository)) return repository;

  for (auto candidate = start; can_be_project(candidate); candidate = parent_path(candidate)) {
    if (has_project_file(candidate)) return candidate;
  }
  return start;
}

}  // namespace train
