#pragma once

#include "core/code/bundle.hpp"
#include "core/spec/job_spec.hpp"

namespace train {

// Whether the launcher copies the metrics in the program's files into the log.
bool collects_metrics(const JobSpec& spec, const Bundle& bundle);

}  // namespace train
