#pragma once

#include <memory>

#include "backends/slurm/job_files.hpp"
#include "backends/slurm/login_node.hpp"
#include "core/backend/replica_access.hpp"

namespace train::slurm {

// Each way in is a step that overlaps with the job's own. `node` must outlive the result.
std::unique_ptr<ReplicaAccess> make_replica_access(LoginNode& node, std::string folder, JobFiles files,
                                                   Reporter& reporter);

}  // namespace train::slurm
