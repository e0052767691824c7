#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>

#include "core/base/text.hpp"

namespace train {

struct ProcessOptions {
  Strings command;
  StringMap environment;
  // Descriptors for the child's standard streams; -1 for input means no input.
  int input = -1;
  int output = 1;
  int errors = 2;
  // Runs in the child, just before it becomes the program.
  std::function<void()> prepare = nullptr;
};

// Searches PATH unless `name` holds a slash.
std::optional<std::string> find_program(const std::string& name);

// Starts a program without a shell. Throws if there is no such program.
pid_t start_process(const ProcessOptions& options);

// As a shell reports it: 128 plus the signal for a process that was killed.
int exit_code_of(int wait_status);

struct ProcessResult {
  int exit_code = 0;
  std::string output;
};

// Runs a helper program to its end, with `extra_environment` added to ours. Its stderr is ours.
ProcessResult run_process(const Strings& command, const StringMap& extra_environment = {}, bool pass_input = false);

}  // namespace train
