#include "core/code/folder_walk.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <optional>

#include "core/base/units.hpp"
#include "core/code/exclusions.hpp"
#include "core/os/file_version.hpp"
#include "core/os/files.hpp"
#include "core/os/signals.hpp"

namespace train {
namespace {

constexpr std::size_t kMaxFiles = 200'000;

// One name in a folder. Its paths are strings, and it uses stat: std::filesystem would split every path into its
// parts, and make one system call each for the type and the size.
struct FolderEntry {
  std::string name;
  // On this machine.
  std::string path;
  // In the replica's working directory.
  std::string archive_path;
  bool is_link = false;
  // The errno of following the link, or 0.
  int link_error = 0;
  // Of the link's target, if it has one.
  struct stat info{};

  [[nodiscard]] bool is_folder() const { return S_ISDIR(info.st_mode); }
  [[nodiscard]] bool is_file() const { return S_ISREG(info.st_mode); }
};

std::string child_of(const std::string& folder, const std::string& name) {
  return folder.empty() || folder.ends_with('/') ? folder + name : folder + '/' + name;
}

FolderEntry inspect_entry(const std::string& folder, const std::string& prefix, const std::string& name) {
  FolderEntry entry{.name = name, .path = child_of(folder, name), .archive_path = child_of(prefix, name)};
  if (lstat(entry.path.c_str(), &entry.info) != 0) throw errno_error("cannot read " + entry.path);

  entry.is_link = S_ISLNK(entry.info.st_mode);
  if (entry.is_link && stat(entry.path.c_str(), &entry.info) != 0) entry.link_error = errno;
  return entry;
}

CodeFile code_file_at(const std::string& path, const struct stat& info) {
  return {.path = path,
          .size = static_cast<std::uint64_t>(info.st_size),
          .version = file_version(info),
          .executable = (info.st_mode & S_IXUSR) != 0};
}

// Version control, caches, and virtual or conda environments.
bool is_clutter(const FolderEntry& entry) {
  if (entry.name == ".git" || entry.name == "__pycache__" || entry.name == ".train") return true;
  if (!entry.is_folder()) return false;
  const Path folder = entry.path;
  return path_exists(folder / "pyvenv.cfg") || path_exists(folder / "conda-meta");
}

// The URL of a remote in .git/config may hold a token.
bool is_secret_folder(const std::string& name) { return name == ".ssh" || name == ".git"; }

// Judges `entry` as if it were called `name`.
bool looks_secret(const FolderEntry& entry, const std::string& name) {
  constexpr std::int64_t kMaxKeyFileSize = 64 * kKiB;
  if (is_secret_folder(name) || name.starts_with(".env") || name.ends_with(".p12") || name.ends_with(".pfx"))
    return true;
  if (name == "id_rsa" || name == "id_dsa" || name == "id_ecdsa" || name == "id_ed25519") return true;

  const bool may_hold_key =
      !contains(name, ".") || name.ends_with(".pem") || name.ends_with(".key") || name.ends_with(".json");
  if (!may_hold_key || !entry.is_file() || entry.info.st_size >= kMaxKeyFileSize) return false;
  return contains(read_file(entry.path), "PRIVATE KEY-----");
}

bool is_python_code(const FolderEntry& entry) {
  if (!entry.is_folder()) return entry.name.ends_with(".py");

  // A package needs no __init__.py. An ignored folder may be unreadable, which is no error.
  std::error_code unreadable;
  const auto is_module = [](const std::filesystem::directory_entry& child) {
    return child.path().extension() == ".py";
  };
  return std::ranges::any_of(std::filesystem::directory_iterator(entry.path, unreadable), is_module);
}

// The highest folder whose ignore files apply: the repository that holds `top`, else the current folder if that holds
// it, else `top` itself.
std::string root_of_ignore_files(const std::string& top) {
  const auto current = real_path(".");
  const auto without_repository = path_below(current, top) ? current : top;
  return repository_root(top).value_or(without_repository);
}

// The files that some patterns of WalkOptions match.
class Selection {
 public:
  Selection(const std::string& top, const Strings& patterns) { rules_.add(top, join(patterns, "\n")); }

  // For a folder, whether it has everything in it.
  [[nodiscard]] bool has(const std::string& path, bool is_folder) const {
    // No pattern for some of a folder's files matches this name.
    return rules_.is_ignored(is_folder ? path + "/\n" : path, /*is_folder=*/false).value_or(false);
  }

  [[nodiscard]] bool reaches(const FolderEntry& entry) const {
    // A broken link may have been meant as either.
    if (entry.link_error != 0) return has(entry.path, true) || has(entry.path, false);
    return entry.is_folder() ? rules_.may_match_inside(entry.path) : has(entry.path, false);
  }

 private:
  IgnoreRules rules_;
};

class FolderWalk {
 public:
  // `top` is a real path.
  FolderWalk(CodeFiles& files, Notices& notices, const std::string& top, const WalkOptions& options)
      : files_(files),
        notices_(notices),
        keeps_modules_(options.keeps_modules),
        skipped_folder_(options.except.empty() ? "" : child_of(top, options.except)),
        despite_git_(top, options.despite_git),
        reach_(options.reach ? *options.reach : Reach::around(top)),
        project_(root_of_ignore_files(top)),
        exclusions_(project_, top, reach_, notices) {
    if (!options.only.empty()) only_.emplace(top, options.only);
    read_ignore_files_above(top);
  }

  void visit_folder(const std::string& folder, const std::string& prefix) {
    throw_if_interrupted();
    read_ignore_files(folder);

    const auto names = list_folder(folder);
    if (names.empty() && !prefix.empty() && is_wanted_whole(folder))
      files_[prefix + "/"] = {.path = folder, .is_empty_folder = true};

    open_folders_.push_back(real_path(folder));
    for (const auto& name : names) {
      const auto entry = inspect_entry(folder, prefix, name);
      if (is_wanted(entry)) visit(entry);
    }
    open_folders_.pop_back();
  }

  void report_surprises() const {
    if (!ignored_code_.empty()) {
      notices_.note(fmt::format("left out Python code that an ignore file lists: {}; '!NAME' in .trainignore sends it",
                                join_first(ignored_code_)));
    }
    if (!sent_despite_git_.empty()) {
      notices_.warn(fmt::format(
          "sending what git ignores: {}; .gcloudignore replaces git's rules unless it has '#!include:.gitignore'",
          join_first(sent_despite_git_)));
    }
    if (!needed_despite_git_.empty()) {
      notices_.note(fmt::format("sending files that an ignore file lists, because the build or the job names them: {}",
                                join_first(needed_despite_git_)));
    }
    if (!requested_secrets_.empty()) {
      notices_.warn(fmt::format("sending what may hold a secret, because a '!' in .trainignore asks for it: {}",
                                join_first(requested_secrets_)));
    }
    if (!kept_modules_.empty()) {
      notices_.warn(
          fmt::format("sending modules of the package that an ignore file lists: {}; .trainignore can leave them out",
                      join_first(kept_modules_)));
    }
  }

 private:
  // From the project's root downwards, since deeper rules override the others.
  void read_ignore_files_above(const std::string& folder) {
    if (folder == project_) return;
    const auto parent = parent_path(folder);
    read_ignore_files_above(parent);
    read_ignore_files(parent);
  }

  void read_ignore_files(const Path& folder) {
    read_ignore_file(own_rules_, folder / ".trainignore", reach_);
    exclusions_.read_rules_in(folder);
  }

  [[nodiscard]] bool is_wanted_whole(const std::string& folder) const { return !only_ || only_->has(folder, true); }

  [[nodiscard]] bool is_wanted(const FolderEntry& entry) const {
    if (!only_) return true;
    if (entry.path == skipped_folder_ || !only_->reaches(entry)) return false;
    if (!entry.is_folder() || is_wanted_whole(entry.path)) return true;

    // A folder that is only searched is no cause for a message or an error.
    const auto target = real_path(entry.path);
    const bool is_readable = access(target.c_str(), R_OK | X_OK) == 0;
    return is_readable && !leads_out(entry) && !makes_loop(entry, target) && !may_hold_secret(entry, target);
  }

  // Whether an entry that git or gcloud would leave out is sent all the same.
  bool overrules_git(const FolderEntry& entry) {
    if (despite_git_.reaches(entry)) {
      if (!entry.is_folder()) needed_despite_git_.push_back(entry.archive_path);
      return true;
    }
    const bool is_only_searched = entry.is_folder() && !is_wanted_whole(entry.path);
    if (is_only_searched || !is_python_code(entry)) return false;
    (keeps_modules_ ? kept_modules_ : ignored_code_).push_back(entry.archive_path);
    return keeps_modules_;
  }

  void visit(const FolderEntry& entry) {
    // .trainignore has the last word: its "!" also overrides our own reasons to leave out a file of the project.
    const auto own_verdict = own_rules_.is_ignored(entry.path, entry.is_folder());
    if (own_verdict.value_or(false)) return;
    const bool is_requested = own_verdict.has_value();
    if (!is_requested && is_clutter(entry)) return;

    using enum Exclusions::Verdict;
    const auto verdict = is_requested ? sent : exclusions_.judge(entry.path, entry.is_folder());
    if (verdict == left_out && !overrules_git(entry)) return;

    const auto target = entry.is_link ? real_path(entry.path) : entry.path;
    if (makes_loop(entry, target)) {
      throw usage_error("the symbolic link " + entry.path + " makes a loop", "remove it, or list it in .trainignore");
    }
    add_or_report(entry, target, is_requested);
    if (verdict == sent_despite_git && files_.contains(entry.archive_path))
      sent_despite_git_.push_back(entry.archive_path);

    ++visited_;
    if (visited_ > kMaxFiles) {
      throw usage_error(fmt::format("the code has more than the limit of {} files", kMaxFiles),
                        "list data folders in .trainignore");
    }
  }

  [[nodiscard]] bool makes_loop(const FolderEntry& entry, const std::string& target) const {
    if (entry.link_error == ELOOP) return true;
    if (!entry.is_link || !entry.is_folder()) return false;
    const auto is_inside_target = [&](const std::string& folder) { return path_below(target, folder).has_value(); };
    return std::ranges::any_of(open_folders_, is_inside_target);
  }

  void add_or_report(const FolderEntry& entry, const std::string& target, bool is_requested) {
    if (!entry.is_folder() && !entry.is_file()) {
      const char* reason = entry.link_error != 0 ? "a broken symbolic link" : "not a regular file";
      notices_.warn(fmt::format("left out {}: {}", entry.archive_path, reason));
      return;
    }
    if (leads_out(entry)) {
      notices_.warn(fmt::format("left out {}, a symbolic link to outside the project; {} sends it", entry.archive_path,
                                flag_that_allows(entry.path)));
      return;
    }
    const bool is_secret = may_hold_secret(entry, target);
    if (is_secret && leaves_out_secret(entry, is_requested)) return;

    const auto count_before = files_.size();
    if (entry.is_folder()) {
      visit_folder(entry.path, entry.archive_path);
    } else {
      files_[entry.archive_path] = code_file_at(entry.path, entry.info);
    }
    if (is_secret && files_.size() > count_before) requested_secrets_.push_back(entry.archive_path);
  }

  [[nodiscard]] bool leads_out(const FolderEntry& entry) const { return entry.is_link && !reach_.includes(entry.path); }

  // A link with a harmless name may lead to a key.
  [[nodiscard]] bool may_hold_secret(const FolderEntry& entry, const std::string& target) const {
    if (looks_secret(entry, entry.name)) return true;
    if (!entry.is_link) return false;
    const auto names = split(path_below(project_, target).value_or(target), "/");
    return looks_secret(entry, base_name(target)) || std::ranges::any_of(names, is_secret_folder);
  }

  // If so, it tells the user. A project can ask only for its own files.
  bool leaves_out_secret(const FolderEntry& entry, bool is_requested) {
    const bool is_projects_own = reach_.is_in_project(entry.path);
    if (is_requested && is_projects_own) return false;

    const auto remedy = is_projects_own ? fmt::format("'!{}' in .trainignore sends it", entry.name)
                                        : "--file sends such a file from outside the project";
    notices_.note(fmt::format("left out {}, which may hold a secret; {}", entry.archive_path, remedy));
    return true;
  }

  CodeFiles& files_;
  Notices& notices_;
  bool keeps_modules_;
  std::string skipped_folder_;
  std::optional<Selection> only_;
  Selection despite_git_;
  Reach reach_;
  std::string project_;
  // From .trainignore.
  IgnoreRules own_rules_;
  Exclusions exclusions_;
  // For `report_surprises`, by path in the working directory.
  Strings ignored_code_;
  Strings kept_modules_;
  Strings needed_despite_git_;
  Strings sent_despite_git_;
  Strings requested_secrets_;
  // The real paths of the folders that are being visited, outermost first.
  Strings open_folders_;
  std::size_t visited_ = 0;
};

}  // namespace

void add_folder(CodeFiles& files, const Path& folder, const std::string& prefix, Notices& notices,
                const WalkOptions& options) {
  const auto top = real_path(folder);
  FolderWalk walk(files, notices, top, options);
  walk.visit_folder(top, prefix);
  walk.report_surprises();
}

void require_folder(const std::string& path, std::string_view flag) {
  if (is_folder(path)) return;
  const char* problem = path_exists(path) ? " is not a folder" : " does not exist";
  throw usage_error(path + problem).at(flag);
}

CodeFile named_file(const std::string& path, std::string_view flag) {
  struct stat info{};
  if (stat(path.c_str(), &info) != 0) throw errno_error("cannot read " + path, ErrorKind::usage).at(flag);
  if (!S_ISREG(info.st_mode)) throw usage_error(path + " is not a file", "--source sends a whole folder").at(flag);
  return code_file_at(path, info);
}

}  // namespace train
