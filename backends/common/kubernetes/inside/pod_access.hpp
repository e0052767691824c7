#pragma once

#include <memory>

#include "backends/common/kubernetes/client/api.hpp"
#include "core/backend/replica_access.hpp"

namespace train::k8s {

// A pod that is among `known_pods` is not read again. `api` must outlive the result.
std::unique_ptr<ReplicaAccess> make_pod_access(Api& api, const List& known_pods);

}  // namespace train::k8s
