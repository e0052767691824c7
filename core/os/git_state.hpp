#pragma once

#include <optional>
#include <string>

#include "core/base/text.hpp"
#include "core/os/paths.hpp"

namespace train {

struct GitState {
  // Empty before the first commit.
  std::string commit;
  // Empty for a detached HEAD.
  std::string branch;
  // Whether a tracked file differs from the commit.
  bool has_changes = false;
  // The real paths of the files and folders that git neither tracks nor ignores.
  Strings untracked;
};

// Of the work tree that holds `folder`. Nothing if git is missing or fails, or outside a work tree, where no process
// is started.
std::optional<GitState> read_git_state(const Path& folder);

}  // namespace train
