#include "core/os/git_state.hpp"

#include "core/os/git.hpp"

namespace train {
namespace {

// https://git-scm.com/docs/git-status#_porcelain_format_version_2
GitState parse_git_status(const std::string& output, const std::string& root) {
  GitState state;
  for (const auto& entry : split(output, std::string_view("\0", 1))) {
    const auto [kind, rest] = cut(entry, " ");
    if (kind == "#") {
      const auto [header, value] = cut(rest, " ");
      if (header == "branch.oid" && value != "(initial)") state.commit = value;
      if (header == "branch.head" && value != "(detached)") state.branch = value;
    } else if (kind == "?") {
      state.untracked.push_back(normal_path(Path(root) / rest));
    } else if (!entry.empty()) {
      state.has_changes = true;
    }
  }
  return state;
}

}  // namespace

std::optional<GitState> read_git_state(const Path& folder) {
  const auto root = repository_root(real_path(folder));
  if (!root || !find_program("git")) return std::nullopt;

  // Looking into a submodule would run git under that repository's configuration.
  const auto status =
      inspect_work_tree(*root, {"status", "--porcelain=v2", "--branch", "-z", "--no-ahead-behind", "--no-renames",
                                "--untracked-files=normal", "--ignore-submodules=dirty"});
  // The exit code says less: git also fails when its output is cut off for being too long.
  if (!status.output.starts_with("# branch.oid ")) return std::nullopt;
  return parse_git_status(status.output, *root);
}

}  // namespace train
