#include "core/code/exclusions.hpp"

#include <fmt/format.h>

#include <sstream>
#include <utility>

#include "core/document/document.hpp"
#include "core/os/git.hpp"
#include "core/os/process.hpp"

namespace train {
namespace {

// To git, both patterns and file names are bytes, in no particular encoding.
std::string read_patterns(const Path& path, const Reach& reach) {
  if (reach.is_link_out(path)) reach.require(path);
  return read_text_file(path, StrayBytes::keep);
}

// `text` is all or part of the file `origin`.
void add_patterns(IgnoreRules& rules, const Path& folder, std::string_view text, const Path& origin) {
  try {
    rules.add(folder, text);
  } catch (const Error& error) {
    throw error.at(origin.string());
  }
}

// The name that a line of a .gcloudignore includes, if it does.
// https://cloud.google.com/sdk/gcloud/reference/topic/gcloudignore
std::optional<std::string> included_name(const std::string& line) {
  constexpr std::string_view kDirective = "!include:";
  if (!line.starts_with('#')) return std::nullopt;
  const auto comment = trim(line.substr(1));
  if (!comment.starts_with(kDirective)) return std::nullopt;
  return trim(comment.substr(kDirective.size()));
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

void read_ignore_file(IgnoreRules& rules, const Path& path, const Reach& reach) {
  if (is_file(path)) add_patterns(rules, path.parent_path(), read_patterns(path, reach), path);
}

Exclusions::Exclusions(std::string project, std::string top, const Reach& reach, Notices& notices)
    : project_(std::move(project)), top_(std::move(top)), reach_(reach), notices_(notices) {
  // It is the user's own, since no clone brings one. A worktree's is outside the project.
  const auto path = git_exclude_file(project_);
  if (is_file(path)) add_patterns(git_.rules, project_, read_text_file(path, StrayBytes::keep), path);
}

void Exclusions::read_rules_in(const Path& folder) {
  read_gitignore(folder);
  if (is_file(folder / ".gcloudignore") && !is_file(folder / ".trainignore")) read_gcloudignore(folder);
}

void Exclusions::read_gitignore(const Path& folder) {
  const auto path = folder / ".gitignore";
  // git does not follow such a link either, so nothing is sent that git would ignore.
  if (is_file(path) && reach_.is_link_out(path)) {
    notices_.warn(fmt::format("the rules in {} do not apply: it is a symbolic link to outside the project; {} reads it",
                              path.string(), flag_that_allows(path)));
    return;
  }
  read_ignore_file(git_.rules, path, reach_);
}

void Exclusions::read_gcloudignore(const Path& folder) {
  bool includes_gitignore = false;
  Strings not_included;
  const auto path = folder / ".gcloudignore";
  std::istringstream lines(read_patterns(path, reach_));
  for (std::string line; std::getline(lines, line);) {
    const auto name = included_name(line);
    if (!name) {
      if (!line.empty()) add_patterns(gcloud_.rules, folder, line, path);
    } else if (contains(*name, "/") || !is_file(folder / *name)) {
      not_included.push_back(fmt::format("'{}'", *name));  // as in gcloud
    } else {
      read_ignore_file(gcloud_.rules, folder / *name, reach_);
      if (*name == ".gitignore") includes_gitignore = true;
    }
  }
  if (!not_included.empty()) {
    notices_.warn(fmt::format("{} includes {}, which is not a file in the same folder, so that line has no effect",
                              path.string(), join_first(std::move(not_included))));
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
