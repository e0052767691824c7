#pragma once

#include <memory>

#include "backends/local/state/job_folder.hpp"
#include "core/backend/context.hpp"
#include "core/backend/replica_access.hpp"

namespace train::local {

// `context` must outlive the result.
std::unique_ptr<ReplicaAccess> make_replica_access(JobFolder folder, Context& context);

}  // namespace train::local
