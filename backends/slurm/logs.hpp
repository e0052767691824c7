#pragma once

#include <memory>

#include "backends/slurm/login_node.hpp"
#include "core/backend/logs.hpp"
#include "core/backend/status.hpp"

namespace train::slurm {

// Reads the files in the job's `folder`. Their lines have no times. `node` and `reporter` must outlive the result.
std::unique_ptr<LogReader> read_logs(LoginNode& node, const std::string& folder, const LogQuery& query,
                                     Reporter& reporter);

void find_last_output_times(LoginNode& node, const std::string& folder, JobStatus& job);

}  // namespace train::slurm
