#pragma once

#include "core/os/paths.hpp"
#include "core/os/process.hpp"

namespace train {

// Runs git in `folder`, without a lock on the repository. Throws if git is not installed.
ProcessResult run_git(const Path& folder, const Strings& arguments);

// For a command that compares files with the index, as `status` does. git would pass them through the filter programs
// that the repository's configuration names, so those are turned off. What git writes to stderr is dropped.
ProcessResult inspect_work_tree(const Path& folder, const Strings& arguments);

// The file info/exclude of the repository whose root is `root`. It need not exist.
Path git_exclude_file(const Path& root);

}  // namespace train
