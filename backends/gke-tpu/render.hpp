#pragma once

#include "backends/gke-tpu/settings.hpp"
#include "core/backend/job.hpp"
#include "core/backend/plan.hpp"

namespace train::gke_tpu {

// A Job or a JobSet whose pods ask GKE for the job's TPUs, if it has any.
Plan render(const Job& job, const Settings& settings, const Facts& facts);

}  // namespace train::gke_tpu
