#pragma once

#include <string>
#include <string_view>

#include "backends/common/kubernetes/client/api.hpp"
#include "backends/common/kubernetes/inside/container.hpp"
#include "core/backend/replica_access.hpp"

namespace train::k8s {

// Keeps the contract of ReplicaAccess::measure.
ReplicaUsage measure_container(Api& api, const ProgramContainer& container);

// The command that runs measure.sh. `cgroup_list` is a file like /proc/self/cgroup.
Strings measure_command(const std::string& cgroup_mount, const std::string& cgroup_list);
// From what that has printed. Throws if the figures for CPU or memory are not in it.
ReplicaUsage read_measurements(std::string_view output);

}  // namespace train::k8s
