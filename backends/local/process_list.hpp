#pragma once

#include <sys/types.h>

#include <optional>
#include <vector>

// This machine's processes, as /proc shows them. Without /proc there seem to be none.
namespace train::local {

struct ProcessInfo {
  pid_t parent = 0;
  // It only waits to be reaped.
  bool has_exited = false;
};

std::vector<pid_t> process_ids();
// Nothing for a process that is gone.
std::optional<ProcessInfo> read_process(pid_t id);

}  // namespace train::local
