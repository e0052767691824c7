#pragma once

#include "backends/ffdl/settings.hpp"
#include "core/backend/job.hpp"
#include "core/backend/plan.hpp"

namespace train::ffdl {

// The Plan's body is the job's manifest.yml. FfDL calls a replica a "learner".
// https://github.com/IBM/FfDL/blob/548726a/restapi/api_v1/server/manifest.go
Plan render(const Job& job, const Settings& settings);

}  // namespace train::ffdl
