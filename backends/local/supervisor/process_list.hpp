#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// This machine's processes, as /proc shows them. Without /proc there seem to be none.
namespace train::local {

struct ProcessInfo {
  pid_t id = 0;
  pid_t parent = 0;
  pid_t group = 0;
  // It only waits to be reaped.
  bool has_exited = false;
  // In clock ticks: when it started, and the CPU time that it and the children that it has reaped have used.
  std::int64_t start_time = 0;
  std::int64_t cpu_time = 0;
};

std::vector<pid_t> process_ids();
// Nothing for a process that is gone.
std::optional<ProcessInfo> read_process(pid_t id);
// One of the files in /proc/ID. Empty for a process that is gone, or that is another user's.
std::string read_process_file(pid_t id, const std::string& name);

}  // namespace train::local
