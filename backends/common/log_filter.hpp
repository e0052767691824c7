#pragma once

#include <memory>

#include "core/backend/logs.hpp"

namespace train {

// Joins soft-broken lines, and applies `query` on the client side, for a service that can only deliver the whole log.
std::unique_ptr<LogReader> filter_logs(std::unique_ptr<LogReader> all, LogQuery query);

}  // namespace train
