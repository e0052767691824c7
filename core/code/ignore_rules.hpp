#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/text.hpp"

namespace train {

// Patterns in the syntax of .gitignore, from any number of files.
class IgnoreRules {
 public:
  // `folder` holds the file that `text` came from. Later rules beat earlier ones.
  void add(const std::string& folder, std::string_view text);
  // True to leave `path` out, false to let it in (a rule with "!"), nothing if no rule speaks of it.
  [[nodiscard]] std::optional<bool> verdict(const std::string& path, bool is_folder) const;

 private:
  struct Rule {
    std::string prefix;
    Strings segments;
    bool lets_in = false;
    bool folders_only = false;
    bool anchored = false;
  };
  std::vector<Rule> rules_;
};

}  // namespace train
