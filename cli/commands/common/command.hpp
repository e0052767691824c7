#pragma once

#include "cli/commands/common/invocation.hpp"
#include "cli/flags/flag.hpp"

namespace train::cli {

struct Command {
  // "submit", "target add".
  std::string_view name;
  // As the help shows them. One in brackets may be left out.
  std::string_view operands;
  std::string_view summary;
  // Each is a comment line and a command.
  std::string_view examples;
  // Beside the output flags, which every command takes.
  std::vector<Group> groups;
  // Flags of other groups.
  Strings extra_flags;
  void (*run)(Call& call) = nullptr;

  [[nodiscard]] bool takes(const Flag& flag) const;
};

// In the order of the help.
const std::vector<Command>& commands();
// The groups of a command that submits a job, or stores flags for one.
std::vector<Group> job_groups();

// Runs one command line, and throws for whatever keeps it from succeeding.
void run(const Strings& argv, Terminal& terminal);

// Each is defined in commands/.
Command submit_command();
Command status_command();
Command list_command();
Command logs_command();
Command wait_command();
Command cancel_command();
Command delete_command();
Command cp_command();
Command ls_command();
Command doctor_command();
Command completion_command();
std::vector<Command> target_commands();

}  // namespace train::cli
