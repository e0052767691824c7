#pragma once

#include "core/spec/job_spec.hpp"

namespace train {

// Refuses a spec that no backend could run.
void check_spec(const JobSpec& spec);

}  // namespace train
