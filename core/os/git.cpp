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

Strings git_command(const Path& folder, const Strings& arguments) {
  // A file system monitor would be one more program to start, and so would a hook: `describe` writes the index.
  Strings command{"git",
                  "-C",
                  folder.string(),
                  "-c",
                  "core.fsmonitor=false",
                  "-c",
                  "core.hooksPath=/dev/null",
                  "--no-optional-locks"};
  append(command, arguments);
  return command;
}

// A partial clone fetches the objects that it lacks, with a program that its configuration can choose.
StringMap without_transports() { return {{"GIT_ALLOW_PROTOCOL", "none"}}; }

// The options that turn the repository's own filters off. Nothing if that cannot be done.
std::optional<Strings> options_against_filters(const Path& folder) {
  constexpr int kNoneFound = 1;
  const Strings query{"config", "-z", "--show-scope", "--name-only", "--get-regexp", "^filter\\."};
  const auto listing = run_quietly(git_command(folder, query), without_transports());
  if (listing.exit_code != 0 && listing.exit_code != kNoneFound) return std::nullopt;

  Strings options;
  const auto words = split(listing.output, std::string_view("\0", 1));
  for (std::size_t index = 0; index + 1 < words.size(); index += 2) {
    const auto& scope = words[index];
    const auto& key = words[index + 1];
    // The user's own filters stay, or the files of Git LFS would look changed.
    if (scope == "global" || scope == "system") continue;
    // -c would take it for the end of the key.
    if (contains(key, "=")) return std::nullopt;
    append(options, {"-c", key + "="});
  }
  return options;
}

}  // namespace

ProcessResult run_git(const Path& folder, const Strings& arguments) {
  return run_process(git_command(folder, arguments), without_transports());
}

ProcessResult inspect_work_tree(const Path& folder, const Strings& arguments) {
  auto options = options_against_filters(folder);
  if (!options) return {.exit_code = 1};
  append(*options, arguments);
  return run_quietly(git_command(folder, *options), without_transports());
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
