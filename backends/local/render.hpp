#pragma once

#include "backends/local/settings.hpp"
#include "core/backend/job.hpp"
#include "core/backend/plan.hpp"

namespace train::local {

// The Plan's body has the job's `name`, and under `roles` each role's `replicas`, `command`, `env` and `launcher`
// options. It may also have `copies`, `jobDir`, `keepLogs` and `saveDirs`. The service starts the replicas from it.
Plan render(const Job& job, const Settings& settings, const Facts& facts);

}  // namespace train::local
