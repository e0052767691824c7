#pragma once

#include "cli/targets/choice.hpp"
#include "core/base/reporter.hpp"

namespace train::cli {

// `ai-platform local train` is a submit to the local backend that runs the code where it is, and in the foreground.
// Returns that as a built-in target, and takes the flags that it has dealt with out of `command_line`.
Destination local_train_destination(FlagValues& command_line, const FlagTable& table, Reporter& reporter);

// A built-in target with these flags too, for a job that runs on this machine and ends with the command.
Destination foreground_destination(const FlagTable& table, StringMap settings);

}  // namespace train::cli
