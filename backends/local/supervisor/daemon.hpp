#pragma once

#include "backends/local/state/job_folder.hpp"
#include "backends/local/state/job_table.hpp"
#include "backends/local/supervisor/supervisor.hpp"
#include "core/backend/context.hpp"

namespace train::local {

// Starts a supervisor in the background, where it outlives this process and takes over the draft's lock. It renames
// `draft` to `folder`, which claims the job's name in one atomic step, and then runs the job. False if `folder` was
// taken.
bool start_supervisor(Draft& draft, const JobFolder& folder, const SupervisedJob& job, Context& context);

}  // namespace train::local
