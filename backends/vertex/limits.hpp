#pragma once

#include "core/base/reporter.hpp"
#include "core/document/value.hpp"

namespace train::vertex {

// In one worker pool.
constexpr std::size_t kMaxVariables = 100;

// Checks a CustomJobSpec against the documented rules for flex start and NFS, which a dry run would otherwise pass.
// It reads the request rather than the job, so that an overlay counts.
void check_limits(const Value& job_spec, Notices& notices);

}  // namespace train::vertex
