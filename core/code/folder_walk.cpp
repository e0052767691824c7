#include "core/code/folder_walk.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>

#include "core/base/units.hpp"
#include "core/code/ignore_rules.hpp"
#include "core/document/document.hpp"
#include "core/os/files.hpp"
#include "core/os/paths.hpp"
#include "core/os/signals.hpp"

namespace train {
namespace {

constexpr std::size_t kMaxFiles = 200'000;

CodeFile describe(const std::string& path, const struct stat& info) {
  return {.path = path, .size = static_cast<std::uint64_t>(info.st_size), .executable = (info.st_mode & S_IXUSR) != 0};
}

bool is_clutter(const std::string& path, const std::string& name, bool folder) {
  if (name == ".git" || name == "__pycache__" || name == ".train") return true;
  return folder && (path_exists(path + "/pyvenv.cfg") || path_exists(path + "/conda-meta"));
}

bool looks_secret(const std::string& path, const struct stat& info) {
  const auto name = base_name(path);
  if (name.starts_with(".env") || name == ".ssh" || name.ends_with(".p12") || name.ends_with(".pfx")) return true;
  if (contains({"id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"}, name)) return true;
  const bool may_hold_key =
      !contains(name, ".") || name.ends_with(".pem") || name.ends_with(".key") || name.ends_with(".json");
  return may_hold_key && S_ISREG(info.st_mode) && info.st_size < 64 * kKiB &&
         contains(read_file(path), "PRIVATE KEY-----");
}

struct Rules {
  IgnoreRules git;
  IgnoreRules own;

  void read(const std::string& folder) {
    const auto add = [&](IgnoreRules& rules, const char* name) {
      const auto path = join_path(folder, name);
      if (!is_regular_file(path)) return false;
      rules.add(folder, read_text_file(path));
      return true;
    };
    add(git, ".gitignore");
    if (!add(own, ".trainignore")) add(git, ".gcloudignore");
  }
};

class Walk {
 public:
  Walk(CodeFiles& files, Notices& notices, const std::string& top) : files_(files), notices_(notices) {
    const auto current = real_path(".");
    project_ = repository_root(top).value_or(path_below(current, top) ? current : top);
    Strings above;
    for (auto folder = top; folder != project_;) above.push_back(folder = parent_path(folder));
    for (auto folder = above.rbegin(); folder != above.rend(); ++folder) rules_.read(*folder);
  }

  void visit_folder(const std::string& folder, const std::string& prefix, const Strings& only) {
    throw_if_interrupted();
    rules_.read(folder);
    open_folders_.push_back(real_path(folder));
    for (const auto& name : list_folder(folder)) {
      if (only.empty() || contains(only, name)) visit(join_path(folder, name), join_path(prefix, name));
    }
    open_folders_.pop_back();
  }

 private:
  void visit(const std::string& path, const std::string& name) {
    struct stat info{};
    if (lstat(path.c_str(), &info) != 0) throw errno_error("cannot read " + path);
    const bool link = S_ISLNK(info.st_mode);
    const int link_error = link && stat(path.c_str(), &info) != 0 ? errno : 0;
    const bool folder = S_ISDIR(info.st_mode);

    const auto own_verdict = rules_.own.verdict(path, folder);
    if (own_verdict.value_or(rules_.git.verdict(path, folder).value_or(false))) return;
    const bool let_in = own_verdict.has_value();
    if (!let_in && is_clutter(path, base_name(path), folder)) return;

    const auto target = link ? real_path(path) : path;
    if (link_error == ELOOP || (link && folder && leads_back(target))) {
      throw usage_error("the symbolic link " + path + " makes a loop", "remove it, or list it in .trainignore");
    }
    if (!folder && !S_ISREG(info.st_mode)) {
      notices_.warn(fmt::format("left out {}: {}", name, link_error ? "its link leads nowhere" : "not a regular file"));
    } else if (!let_in && !path_below(project_, target)) {
      notices_.warn(
          fmt::format("left out {}, a link out of the project; '!{}' in .trainignore sends it", name, base_name(name)));
    } else if (!let_in && (looks_secret(path, info) || (link && looks_secret(target, info)))) {
      notices_.note(
          fmt::format("left out {}, which may hold a secret; '!{}' in .trainignore sends it", name, base_name(name)));
    } else if (folder) {
      visit_folder(path, name, {});
    } else {
      files_[name] = describe(path, info);
    }
    if (++visited_ > kMaxFiles) {
      throw usage_error(fmt::format("the code has more than the limit of {} files", kMaxFiles),
                        "list data in .trainignore");
    }
  }

  [[nodiscard]] bool leads_back(const std::string& target) const {
    return std::ranges::any_of(open_folders_,
                               [&](const std::string& open) { return path_below(target, open).has_value(); });
  }

  CodeFiles& files_;
  Notices& notices_;
  std::string project_;
  Rules rules_;
  Strings open_folders_;
  std::size_t visited_ = 0;
};

}  // namespace

void add_folder(CodeFiles& files, const std::string& folder, const std::string& prefix, Notices& notices,
                const Strings& only) {
  const auto top = real_path(folder);
  Walk(files, notices, top).visit_folder(top, prefix, only);
}

CodeFile named_file(const std::string& path, std::string_view flag) {
  struct stat info{};
  if (stat(path.c_str(), &info) != 0) throw errno_error("cannot read " + path, ErrorKind::usage).at(flag);
  if (!S_ISREG(info.st_mode)) throw usage_error(path + " is not a file", "--source sends a whole folder").at(flag);
  return describe(path, info);
}

}  // namespace train
