#pragma once

#include <string>

#include "core/spec/job_spec.hpp"

// A recorded job file has its secrets masked. A rerun's flags may give them again, and must.
namespace train {

// A job file that read_spec accepts, in which each mask can still be found.
Value with_masks_tagged(Value file);

// Throws, with the flag that gives the value, if one of those masks is still in `spec`.
void refuse_tagged_masks(const JobSpec& spec, const std::string& job_name);

}  // namespace train
