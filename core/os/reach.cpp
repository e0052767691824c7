#include "core/os/reach.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/os/project_root.hpp"

namespace train {
namespace {

// `path` with its first symbolic link replaced by what that says. Nothing if it has no link.
std::optional<Path> with_first_link_expanded(const Path& path) {
  Path expanded;
  bool has_link = false;
  for (const auto& name : path) {
    expanded /= name;
    if (has_link) continue;
    std::error_code not_a_link;
    const auto target = std::filesystem::read_symlink(expanded, not_a_link);
    if (not_a_link) continue;
    expanded = expanded.parent_path() / target;
    has_link = true;
  }
  return has_link ? std::optional(expanded) : std::nullopt;
}

// Unlike real_path, this also follows a broken link, through which a file could be created, and gives nothing where it
// fails. The kernel can open a chain of links whose real path is too long to work out.
std::optional<std::string> destination_of(const Path& path) {
  constexpr int kMaxLinks = 40;
  auto current = absolute_path(".") / path;
  for (int links = 0; links < kMaxLinks; ++links) {
    std::error_code error;
    const auto real = std::filesystem::weakly_canonical(current, error);
    if (error) return std::nullopt;
    const auto expanded = with_first_link_expanded(real);
    if (!expanded) return normal_path(real);
    current = *expanded;
  }
  return std::nullopt;
}

}  // namespace

Reach::Reach(const Path& root, const Strings& allowed) : root_(real_path(root)) {
  for (const auto& path : allowed) allow(path);
}

Reach Reach::around(const Path& folder, const Strings& allowed) {
  const auto repository = repository_root(folder);
  if (repository && can_be_project(*repository)) return Reach(*repository, allowed);

  const auto current = real_path(".");
  const bool is_in_current = can_be_project(current) && path_below(current, real_path(folder));
  return Reach(is_in_current ? Path(current) : folder, allowed);
}

void Reach::allow(const Path& path) { allowed_.push_back(real_path(path)); }

bool Reach::includes(const Path& path) const {
  const auto destination = destination_of(path);
  if (!destination) return false;
  const auto holds_it = [real = *destination](const std::string& place) { return path_below(place, real).has_value(); };
  return holds_it(root_) || std::ranges::any_of(allowed_, holds_it);
}

bool Reach::is_in_project(const Path& path) const {
  const auto destination = destination_of(path);
  return destination && path_below(root_, *destination);
}

bool Reach::is_link_out(const Path& path) const { return path_below(root_, absolute_path(path)) && !includes(path); }

std::optional<std::string> Reach::find_link_out(const Path& top, Links links) const {
  std::set<std::string> visited;
  std::vector<Path> folders{top};
  while (!folders.empty()) {
    const auto folder = std::move(folders.back());
    folders.pop_back();
    if (!is_folder(folder) || !visited.insert(real_path(folder)).second) continue;

    for (const auto& name : list_folder(folder)) {
      const auto path = folder / name;
      const bool counts = std::filesystem::is_symlink(path) && (links == Links::all || is_folder(path));
      if (counts && !includes(path)) return path.string();
      folders.push_back(path);
    }
  }
  return std::nullopt;
}

void Reach::require(const Path& path) const {
  if (includes(path)) return;
  throw usage_error(path.string() + " is a symbolic link to outside the project",
                    "if you mean to use that file, add " + flag_that_allows(path));
}

std::string folder_before_links(const std::string& path) {
  auto folder = parent_path(absolute_path(path));
  while (real_path(folder) != folder) folder = parent_path(folder);
  return folder;
}

std::string flag_that_allows(const Path& path) {
  return fmt::format("--allow-outside {}", shell_quote(real_path(path)));
}

}  // namespace train
