#pragma once

#include <cstdint>

#include "core/backend/job_service.hpp"
#include "core/base/error.hpp"
#include "core/base/reporter.hpp"

namespace train {

enum class IfExists : std::uint8_t { attach, retry, replace };

struct Submission {
  JobStatus status;
  // False if the same job was already there.
  bool created = false;
};

// Safe to repeat, and to run twice at once. Throws if another job, or one that `policy` protects, holds the name.
Submission submit(JobService& service, const Job& job, const Plan& plan, IfExists policy, Reporter& reporter);

}  // namespace train
