#pragma once

#include "cli/commands/common/invocation.hpp"

namespace train::cli {

// Runs one command line, without the program's own name. Reports any error, and returns the exit code.
int run(const Strings& arguments, const System& system);

}  // namespace train::cli
