#pragma once

#include "backends/kubeflow/settings.hpp"
#include "core/backend/job.hpp"
#include "core/backend/plan.hpp"

namespace train::kubeflow {

// A TrainJob, or the Training Operator's kind of job for the framework.
Plan render(const Job& job, const Settings& settings, const Facts& facts);

}  // namespace train::kubeflow
