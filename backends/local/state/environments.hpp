#pragma once

#include "backends/local/settings.hpp"
#include "core/base/time.hpp"

namespace train::local {

// Removes the shared Python environments with which no job has started for a week. Does nothing while a job is
// running, since that may be older.
void remove_unused_environments(const Settings& settings, Time now);

}  // namespace train::local
