#pragma once

#include <cstdint>

#include "core/backend/context.hpp"
#include "core/backend/job_service.hpp"
#include "core/base/error.hpp"
#include "core/base/reporter.hpp"

namespace train {

// What to do about an ended job that holds the name. A job that has not ended is never replaced.
enum class IfExists : std::uint8_t {
  // Leave it alone.
  attach,
  // Replace it if it is the same job, and failed or was cancelled.
  retry,
  // Replace it, whatever it is.
  replace,
};

struct Submission {
  JobStatus status;
  // False if the same job was already there.
  bool created = false;
};

// Safe to repeat, and to run twice at once. Throws if another job, or one that `policy` protects, holds the name.
// `was_sent` is set before it creates the job or attaches to it, so that a caller knows what a failure may have left.
Submission create_or_attach(JobService& service, const Job& job, const Plan& plan, IfExists policy, Context& context,
                            bool& was_sent);

}  // namespace train
