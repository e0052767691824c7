#pragma once

#include <memory>

#include "core/backend/logs.hpp"
#include "core/base/reporter.hpp"

namespace train {

// Joins soft-broken lines, and applies `query` on the client side, for a service that can only deliver the whole log.
std::unique_ptr<LogReader> filter_logs(std::unique_ptr<LogReader> all, LogQuery query);

// For a service whose log lines have no times.
void warn_of_missing_times(const LogQuery& query, Reporter& reporter);

}  // namespace train
