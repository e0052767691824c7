#pragma once

#include "core/base/reporter.hpp"
#include "core/spec/job_spec.hpp"

namespace train::vertex {

// A pool's machineSpec. Reports a machine type that had to be chosen.
// https://cloud.google.com/vertex-ai/docs/reference/rest/v1/MachineSpec
Value machine_spec(const JobSpec& spec, const Role& role, Notices& notices);

}  // namespace train::vertex
