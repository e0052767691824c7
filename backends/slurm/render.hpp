#pragma once

#include "backends/slurm/settings.hpp"
#include "core/backend/job.hpp"
#include "core/backend/plan.hpp"

namespace train::slurm {

// The Plan's body has the batch `script`; the `job` that job.json is to hold; the `files` of the job's folder, by name;
// the `packages` to put there, with their locations; and the names of the script's `options`.
Plan render(const Job& job, const Settings& settings, const Facts& facts);

}  // namespace train::slurm
