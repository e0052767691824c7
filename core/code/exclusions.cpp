#include "core/code/exclusions.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/document/document.hpp"
#include "core/os/git.hpp"
#include "core/os/process.hpp"

namespace train {
namespace {

// To git, both patterns and file names are bytes, in no particular encoding.
std::string read_patterns(const Path& path) { return read_text_file(path, StrayBytes::keep); }

// The file that a line of `ignore_file` includes, if it does. As in gcloud, that file must be in the same folder.
// https://cloud.google.com/sdk/gcloud/reference/topic/gcloudignore
std::optional<Path> included_file(const std::string& line, const Path& ignore_file, Notices& notices) {
  constexpr std::string_view kDirective = "!include:";
  if (!line.starts_with('#')) return std::nullopt;
  const auto comment = trim(line.substr(1));
  if (!comment.starts_with(kDirective)) return std::nullopt;

  const auto name = trim(comment.substr(kDirective.size()));
  auto path = ignore_file.parent_path() / name;
  if (contains(name, "/") || !is_file(path)) {
    notices.warn(fmt::format("{} includes '{}', which is not a file in the same folder, so that line has no effect",
                             ignore_file.string(), name));
    return std::nullopt;
  }
  return path;
}

// By path in the repository.
Strings tracked_files_that_match_a_rule(const Path& repository, Notices& notices) {
  // In a worktree or a submodule, .git is a file.
  const bool tracks_anything = is_file(repository / ".git") || is_file(repository / ".git/index");
  if (!tracks_anything) return {};

  if (find_program("git")) {
    const auto listing = run_git(repository, {"ls-files", "-z", "--cached", "--ignored", "--exclude-standard"});
    if (listing.exit_code == 0) return split(listing.output, std::string(1, '\0'));
  }
  notices.warn("cannot ask git which files it tracks, so every file that matches an ignore rule is left out");
  return {};
}

}  // namespace

void read_ignore_file(IgnoreRules& rules, const Path& folder, const Path& path) {
  if (is_file(path)) rules.add(folder, read_patterns(path));
}

Exclusions::Exclusions(std::string project, std::string top, Notices& notices)
    : project_(std::move(project)), top_(std::move(top)), notices_(notices) {
  read_ignore_file(git_.rules, project_, Path(project_) / ".git/info/exclude");
}

void Exclusions::read_rules_in(const Path& folder) {
  read_ignore_file(git_.rules, folder, folder / ".gitignore");
  if (is_file(folder / ".gcloudignore") && !is_file(folder / ".trainignore")) read_gcloudignore(folder);
}

void Exclusions::read_gcloudignore(const Path& folder) {
  bool includes_gitignore = false;
  const auto path = folder / ".gcloudignore";
  for (const auto& line : split(read_patterns(path), "\n")) {
    const auto included = included_file(line, path, notices_);
    gcloud_.rules.add(folder, included ? read_patterns(*included) : line);
    if (included && included->filename() == ".gitignore") includes_gitignore = true;
  }
  // gcloud reads only the file in the folder that it uploads. Any other adds to git's rules.
  if (folder == top_ && !includes_gitignore) gcloud_replaces_git_ = true;
}

Exclusions::Verdict Exclusions::judge(const std::string& path, bool is_folder) {
  if (gcloud_.ignores(path, is_folder)) return Verdict::left_out;
  const bool is_requested = gcloud_.rules.is_ignored(path, is_folder).has_value();  // by a rule with "!"
  if (is_requested || !git_.ignores(path, is_folder) || is_tracked(path)) return Verdict::sent;
  return gcloud_replaces_git_ ? Verdict::sent_despite_git : Verdict::left_out;
}

bool Exclusions::Tool::ignores(const std::string& path, bool is_folder) {
  const auto parent = std::string_view(path).substr(0, path.rfind('/'));
  const bool is_ignored = ignored_folders.contains(parent) || rules.is_ignored(path, is_folder).value_or(false);
  if (is_ignored && is_folder) ignored_folders.insert(path);
  return is_ignored;
}

bool Exclusions::is_tracked(const std::string& path) {
  if (!tracked_) {
    tracked_.emplace();
    for (const auto& file : tracked_files_that_match_a_rule(project_, notices_)) {
      for (Path part = file; !part.empty(); part = part.parent_path()) tracked_->insert(Path(project_) / part);
    }
  }
  return tracked_->contains(path);
}

}  // namespace train
