#pragma once

#include <vector>

#include "cli/commands/common/command.hpp"

// Each is defined in the file of its name, and listed in cli/grammar.cpp.
namespace train::cli {

Command run_command();
Command submit_command();
Command rerun_command();
Command status_command();
Command list_command();
Command logs_command();
Command metrics_command();
Command trials_command();
Command exec_command();
Command port_forward_command();
Command top_command();
Command wait_command();
Command cancel_command();
Command delete_command();
Command cp_command();
Command ls_command();
Command init_command();
std::vector<Command> target_commands();
Command doctor_command();

}  // namespace train::cli
