#pragma once

#include "cli/job/builder.hpp"
#include "core/document/fields.hpp"

namespace train::cli {

// Applies a job file (`apiVersion: train/v1`) over what `builder` has so far.
void apply_job_file(const Field& file, JobSpecBuilder& builder);

}  // namespace train::cli
