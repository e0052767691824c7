#pragma once

#include <memory>

#include "backends/ffdl/client.hpp"
#include "core/backend/logs.hpp"
#include "core/backend/status.hpp"

namespace train::ffdl {

// Reads the one log that FfDL keeps for a job, and gives each line to its replica. `client` must outlive the result.
std::unique_ptr<LogReader> read_job_log(Client& client, const JobStatus& job);

}  // namespace train::ffdl
