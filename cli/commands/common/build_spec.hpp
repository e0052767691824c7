#pragma once

#include "cli/commands/common/invocation.hpp"
#include "core/backend/backend.hpp"
#include "core/os/reach.hpp"

namespace train::cli {

struct BuiltSpec {
  // It is not checked, and may lack a name.
  JobSpec spec;
  Notices notices;
};

// Where a command differs from `submit` in how it builds a job.
struct SpecRules {
  // Whether the source is installed unless a layer says otherwise.
  bool installs_source = false;
  // Whether the words after "--" are a command if nothing else says what runs. Otherwise they are always arguments.
  bool takes_command = false;
};

// The job that an invocation describes. Its target, its project's job, its --config and its flags each override those
// before. `backend` is null for a job that is not bound for any.
BuiltSpec build_spec(const Invocation& invocation, const Backend* backend, const SpecRules& rules = {});

// How far the code of `spec`, which was built from `invocation`, may reach.
ReachOptions read_reach_options(const Invocation& invocation, const JobSpec& spec);

// Throws if one of `flags` has a value that no job could use.
void check_job_flags(const FlagValues& flags);

}  // namespace train::cli
