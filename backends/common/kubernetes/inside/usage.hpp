#pragma once

#include "backends/common/kubernetes/client/api.hpp"
#include "backends/common/kubernetes/inside/container.hpp"
#include "core/backend/replica_access.hpp"

namespace train::k8s {

// Keeps the contract of ReplicaAccess::measure.
ReplicaUsage measure_container(Api& api, const ProgramContainer& container);

}  // namespace train::k8s
