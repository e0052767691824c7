#pragma once

#include <string>

#include "core/backend/status.hpp"

namespace train::slurm {

// Puts squeue's reason into plain words. https://slurm.schedmd.com/job_reason_codes.html
void explain_wait(const std::string& reason, bool is_requeued, JobStatus& job);

}  // namespace train::slurm
