#pragma once

#include "core/base/reporter.hpp"
#include "core/code/code_files.hpp"

namespace train {

// If the code is so large that it probably holds data, names the top-level files and folders that weigh most.
void note_largest_items(const CodeFiles& files, Notices& notices);

}  // namespace train
