#pragma once

#include <string>
#include <string_view>

#include "core/backend/replica_access.hpp"

// What a container uses, by its control group.
namespace train {

// The command that runs measure.sh. `cgroup_list` is a file like /proc/self/cgroup.
Strings measure_command(const std::string& cgroup_mount = "/sys/fs/cgroup",
                        const std::string& cgroup_list = "/proc/self/cgroup");
// From what that has printed. Throws if the figures for CPU or memory are not in it.
ReplicaUsage read_measurements(std::string_view output);
// Whether it has printed everything but the GPUs.
bool has_reached_gpus(std::string_view output);

}  // namespace train
