#pragma once

#include "cli/commands/common/invocation.hpp"
#include "core/backend/backend.hpp"

namespace train::cli {

struct BuiltSpec {
  // It is not checked, and may lack a name.
  JobSpec spec;
  Notices notices;
};

// The job that an invocation describes: its target, overridden by its --config, overridden by its flags.
// `backend` is null for a job that is not bound for any.
BuiltSpec build_spec(const Invocation& invocation, const Backend* backend);

// Throws if one of `flags` has a value that no job could use.
void check_job_flags(const FlagValues& flags);

}  // namespace train::cli
