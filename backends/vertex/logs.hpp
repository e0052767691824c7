#pragma once

#include <memory>
#include <string>

#include "core/backend/context.hpp"
#include "core/backend/logs.hpp"
#include "core/backend/status.hpp"

namespace train::vertex {

// Reads from Cloud Logging, and delivers each entry once, however late it arrives. `context` must outlive the result.
std::unique_ptr<LogReader> read_logs(Context& context, const std::string& project, const JobStatus& job,
                                     const LogQuery& query);

}  // namespace train::vertex
