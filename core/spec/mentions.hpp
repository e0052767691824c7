#pragma once

#include <string>

#include "core/spec/job_spec.hpp"

namespace train {

// Whether `path` stands anywhere in the job's programs, arguments, variables or setup.
bool mentions_path(const JobSpec& spec, const std::string& path);

}  // namespace train
