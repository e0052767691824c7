#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>

#include "core/base/reporter.hpp"
#include "core/code/ignore_rules.hpp"
#include "core/os/paths.hpp"
#include "core/os/reach.hpp"

namespace train {

// What git and gcloud would leave out of a project. Ask about a folder before asking about what is in it.
class Exclusions {
 public:
  enum class Verdict : std::uint8_t {
    sent,
    // git ignores it, but a .gcloudignore has taken the place of git's rules.
    sent_despite_git,
    left_out,
  };

  // Both are real paths, and `top`, the folder that is sent, is in `project`. `reach` must outlive this.
  Exclusions(std::string project, std::string top, const Reach& reach, Notices& notices);

  // Reads the folder's ignore files. Deeper folders come later, since their rules override the others.
  void read_rules_in(const Path& folder);
  Verdict judge(const std::string& path, bool is_folder);

 private:
  // Rules under which everything in an ignored folder is ignored too.
  struct Tool {
    IgnoreRules rules;
    std::set<std::string, std::less<>> ignored_folders;

    bool ignores(const std::string& path, bool is_folder);
  };

  void read_gitignore(const Path& folder);
  void read_gcloudignore(const Path& folder);
  // Whether git tracks the file, or anything in the folder.
  bool is_tracked(const std::string& path);

  std::string project_;
  std::string top_;
  const Reach& reach_;
  Notices& notices_;
  Tool git_;
  Tool gcloud_;
  bool gcloud_replaces_git_ = false;
  // The tracked files that match one of git's rules, and their folders. git is asked only once this is needed.
  std::optional<std::set<std::string>> tracked_;
};

// Adds the patterns of the file `path`, which apply to its folder. Does nothing if there is no such file.
// Throws for a link out of `reach`: to go on without the file would send what it lists.
void read_ignore_file(IgnoreRules& rules, const Path& path, const Reach& reach);

}  // namespace train
