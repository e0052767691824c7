#pragma once

#include "backends/common/kubernetes/client/api.hpp"
#include "backends/common/kubernetes/inside/container.hpp"
#include "core/backend/replica_access.hpp"

namespace train::k8s {

// Keeps the contract of ReplicaAccess::run.
int run_beside_program(Api& api, const Replica& replica, const ProgramContainer& container,
                       const ReplicaCommand& command);

}  // namespace train::k8s
