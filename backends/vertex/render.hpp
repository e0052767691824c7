#pragma once

#include "backends/vertex/settings.hpp"
#include "core/backend/job.hpp"
#include "core/backend/plan.hpp"

namespace train::vertex {

// The Plan's body is a CustomJob, or a HyperparameterTuningJob. The settings go into the request's URL, and change
// nothing in the body. https://cloud.google.com/vertex-ai/docs/reference/rest/v1/projects.locations.customJobs
Plan render(const Job& job, const Settings& settings);

}  // namespace train::vertex
