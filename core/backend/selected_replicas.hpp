#pragma once

#include "core/backend/logs.hpp"
#include "core/backend/status.hpp"

namespace train {

// The names of the job's replicas that `query` asks for.
Strings selected_replicas(const JobStatus& job, const LogQuery& query);

}  // namespace train
