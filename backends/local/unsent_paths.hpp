#pragma once

#include "core/backend/job.hpp"
#include "core/base/reporter.hpp"

namespace train::local {

// A job that sends code runs in a copy of it. Warns about arguments that are relative paths to files of this machine
// which that copy lacks. It reads the current folder.
void warn_of_unsent_paths(const Job& job, Notices& notices);

}  // namespace train::local
