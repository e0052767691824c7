#pragma once

#include <memory>

#include "backends/ffdl/client.hpp"
#include "core/backend/context.hpp"
#include "core/backend/logs.hpp"
#include "core/backend/status.hpp"

namespace train::ffdl {

// Reads the one log that FfDL keeps for a job, and gives each line to its replica. `client` and `context` must
// outlive the result.
std::unique_ptr<LogReader> read_job_log(Client& client, Context& context, const JobStatus& job, const LogQuery& query);
// Reads only the end of that log, where a failure is told.
std::unique_ptr<LogReader> read_end_of_job_log(Client& client, const JobStatus& job);

}  // namespace train::ffdl
