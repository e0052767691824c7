#pragma once

#include <memory>
#include <string>

#include "backends/local/state/job_folder.hpp"
#include "core/backend/context.hpp"
#include "core/backend/replica_access.hpp"

namespace train::local {

// For a job with --container. `context` must outlive the result.
std::unique_ptr<ReplicaAccess> make_container_access(JobFolder folder, const JobRecord& record, Context& context);

}  // namespace train::local
