#pragma once

#include <cstddef>

#include "core/spec/job_spec.hpp"

namespace train {

// Linux usually gives a process 2 MiB for both, which is too little for more of them.
constexpr std::size_t kMaxVariables = 100'000;
constexpr std::size_t kMaxArguments = 250'000;

// Refuses a job with more variables, arguments, text or other entries than the limits. It copies nothing, so it can
// come first.
void check_job_size(const JobSpec& spec);

}  // namespace train
