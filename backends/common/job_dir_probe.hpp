#pragma once

#include "core/backend/context.hpp"

namespace train {

// Throws for a wrong bucket or key, which would otherwise show only when the job has something to save. It also finds
// out the bucket's region. A store that is away is no reason to refuse the job.
void probe_job_dir(Store& store, const Uri& job_dir, Context& context);

}  // namespace train
