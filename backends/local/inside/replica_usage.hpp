#pragma once

#include <vector>

#include "backends/local/supervisor/process_list.hpp"
#include "core/backend/replica_access.hpp"

namespace train::local {

// The CPU time that `processes` have used so far.
double cpu_seconds(const std::vector<ProcessInfo>& processes);
// A page that several processes share is divided among them.
std::int64_t resident_bytes(const std::vector<ProcessInfo>& processes);

// Adds this machine's GPUs, if it has nvidia-smi.
void add_gpus(ReplicaUsage& usage);
// Removes those that a value of CUDA_VISIBLE_DEVICES does not name, by index or by the start of a UUID.
void keep_visible_gpus(std::vector<GpuUsage>& gpus, const std::string& visible_devices);

}  // namespace train::local
