#pragma once

#include "backends/kubernetes/settings.hpp"
#include "core/backend/job.hpp"
#include "core/backend/plan.hpp"

namespace train::kubernetes {

// A Job, or a JobSet if the job or --workload calls for one.
Plan render(const Job& job, const Settings& settings, const Facts& facts);

}  // namespace train::kubernetes
