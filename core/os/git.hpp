#pragma once

#include "core/os/paths.hpp"
#include "core/os/process.hpp"

namespace train {

// Runs git in `folder`, without a lock on the repository. Throws if git is not installed.
ProcessResult run_git(const Path& folder, const Strings& arguments);

}  // namespace train
