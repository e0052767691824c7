#pragma once

#include <string_view>

#include "core/backend/replica_access.hpp"

// https://docs.nvidia.com/deploy/nvidia-smi/
namespace train {

// The command that prints a line for each GPU.
Strings gpu_query();
// Sets `gpus` from what that command has printed, or `gpu_failure` if it has named none.
void read_gpu_query(std::string_view output, ReplicaUsage& usage);

}  // namespace train
