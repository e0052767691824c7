#pragma once

#include <optional>
#include <string>
#include <vector>

#include "backends/local/state/job_folder.hpp"
#include "backends/local/supervisor/process_list.hpp"

// A running replica's processes, as another process of the same user finds them.
namespace train::local {

// Oldest first. None if the replica is not running.
std::vector<ProcessInfo> replica_processes(const JobFolder& folder, const ReplicaStatus& replica);

struct ProgramContext {
  std::string folder;
  // Nothing if the program has overwritten them.
  std::optional<StringMap> variables;
};

// That of the replica's program or, before that has started, of the step that prepares it. Nothing between two steps.
std::optional<ProgramContext> find_program_context(const JobFolder& folder, const std::vector<ProcessInfo>& processes);

}  // namespace train::local
