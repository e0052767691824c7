#pragma once

#include <string>

#include "core/backend/job_service.hpp"
#include "core/base/reporter.hpp"

namespace train {

// Fails a job that has waited too long, and returns the reason that it was given.
std::string stop_job_that_cannot_start(JobService& service, const JobStatus& job, Reporter& reporter);

}  // namespace train
