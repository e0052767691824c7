#pragma once

#include <optional>
#include <string>

#include "cli/commands/common/invocation.hpp"
#include "cli/job/builder.hpp"
#include "core/backend/native_file.hpp"

// A --config that is another service's own job file.
namespace train::cli {

// What a reader has to know of the command. `so_far` is the job with only the layers below the file applied.
NativeRequest native_request(const Invocation& invocation, const JobSpec& so_far);

// Applies what was read as a job file would be. `name` is the file's.
void apply_native_job(const NativeJob& job, const std::string& name, JobSpecBuilder& builder);

// Adds the flags that the file implies, unless the user has given others. Throws for what the job lacks, of which a dry
// run only warns.
void adopt_native_job(Invocation& invocation, const NativeJob& job, Notices& notices);

}  // namespace train::cli
