#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/text.hpp"

namespace train {

// Patterns in the syntax of .gitignore, from any number of files. As in git, they are matched byte by byte.
// https://git-scm.com/docs/gitignore#_pattern_format
class IgnoreRules {
 public:
  // `folder` holds the file that `text` came from. Later rules override earlier ones.
  // Throws once all that was added is over the limits, which bound the memory that the rules take.
  void add(const std::string& folder, std::string_view text);
  // True if `path` is ignored, false if a rule with "!" includes it, nothing if no rule matches it.
  [[nodiscard]] std::optional<bool> is_ignored(const std::string& path, bool is_folder) const;
  // Whether a rule without "!" could match something inside `folder`.
  [[nodiscard]] bool may_match_inside(const std::string& folder) const;

 private:
  struct Rule {
    // The pattern, with a NUL for each slash, so that fnmatch can take each segment where it is.
    std::string segments;
    bool negated = false;
    bool folders_only = false;
    // A pattern with a slash is matched against the path below the folder; any other against the last name alone.
    bool anchored = false;

    // `names` are those of a path below the ignore file's folder.
    [[nodiscard]] bool matches(const Strings& names, bool is_folder) const;
    [[nodiscard]] bool may_match_inside(const Strings& names) const;
  };
  struct FolderRules {
    // With a trailing slash.
    std::string folder;
    std::vector<Rule> rules;
  };

  void add_line(std::string_view line);

  std::vector<FolderRules> folders_;
  std::size_t rule_count_ = 0;
  std::size_t text_size_ = 0;
};

}  // namespace train
