#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/base/text.hpp"

namespace train {

struct ProcessOptions {
  Strings command;
  StringMap environment;
  // File descriptors for the child's stdin, stdout and stderr. An input of -1 means /dev/null.
  int input = -1;
  int output = 1;
  int errors = 2;
  // Runs in the child, between fork and exec.
  std::function<void()> prepare = nullptr;
};

// Searches PATH unless `name` holds a slash.
std::optional<std::string> find_program(const std::string& name);

// Starts a program without a shell. Throws if there is no such program.
pid_t start_process(const ProcessOptions& options);

// Kills a child without waiting for the system to free it. A later call reaps it, or else init once we have ended.
void discard_process(pid_t process);

// Closes the caller's terminal and pipes, so that nobody waits for this process.
void detach_from_caller(const std::vector<int>& kept_descriptors);

bool is_running(pid_t process);

// As a shell reports it: 128 plus the signal for a process that was killed.
int exit_code_of(int wait_status);

struct ProcessResult {
  int exit_code = 0;
  std::string output;
};

// Runs a helper program to completion, with `extra_environment` added to ours, and captures its stdout (up to 4 MiB).
// It shares our stderr, and with `pass_input` our stdin.
ProcessResult run_process(const Strings& command, const StringMap& extra_environment = {}, bool pass_input = false);
// The same for a helper whose failure is no news to the user: what it writes to stderr is dropped.
ProcessResult run_quietly(const Strings& command, const StringMap& extra_environment);

}  // namespace train
