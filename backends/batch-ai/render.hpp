#pragma once

#include "backends/batch-ai/settings.hpp"
#include "core/backend/job.hpp"
#include "core/backend/plan.hpp"

namespace train::batch_ai {

// The Plan's body is the job. A cluster that is to be created is its one shared object.
// https://github.com/Azure/azure-resource-manager-schemas/blob/a145443/schemas/2018-05-01/Microsoft.BatchAI.json
Plan render(const Job& job, const Settings& settings, const Facts& facts);

}  // namespace train::batch_ai
