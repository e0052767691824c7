#pragma once

#include "core/os/process.hpp"

namespace train::local {

// Runs a program to its end, and returns its exit code. Meanwhile a signal that would end this process is left to it.
// Throws if this process was interrupted before the program could take over.
int run_in_foreground(const ProcessOptions& options);

}  // namespace train::local
