#pragma once

#include "backends/azure-ml/settings.hpp"
#include "core/backend/job.hpp"
#include "core/backend/plan.hpp"

namespace train::azure_ml {

// The Plan's body is a CommandJob. Its shared objects are the environment and any new datastores, each with its `id`.
// https://github.com/Azure/azure-resource-manager-schemas/tree/main/schemas/2026-05-01
Plan render(const Job& job, const Settings& settings, const Facts& facts);

}  // namespace train::azure_ml
