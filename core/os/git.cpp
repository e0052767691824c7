#include "core/os/git.hpp"

#include <climits>

#include "core/os/files.hpp"

namespace train {
namespace {

// "" if there is no such file.
std::string first_line_of(const Path& path) {
  if (!is_file(path)) return "";
  return trim(cut(File::open(path).read_up_to(PATH_MAX), "\n").first);
}

}  // namespace

ProcessResult run_git(const Path& folder, const Strings& arguments) {
  // A file system monitor would be one more program to start.
  Strings command{"git", "-C", folder.string(), "-c", "core.fsmonitor=false", "--no-optional-locks"};
  append(command, arguments);
  return run_process(command);
}

// https://git-scm.com/docs/gitrepository-layout
Path git_exclude_file(const Path& root) {
  // In a submodule or a linked worktree, .git is a file that says where the real folder is.
  const auto pointer = cut(first_line_of(root / ".git"), "gitdir: ").second;
  const Path git_folder = root / (pointer.empty() ? ".git" : pointer);
  // All worktrees share the file of the main one.
  return git_folder / first_line_of(git_folder / "commondir") / "info/exclude";
}

}  // namespace train
