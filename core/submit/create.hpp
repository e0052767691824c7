#pragma once

#include <cstdint>

#include "core/backend/context.hpp"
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
Submission create_or_attach(JobService& service, const Job& job, const Plan& plan, IfExists policy, Context& context);

}  // namespace train
