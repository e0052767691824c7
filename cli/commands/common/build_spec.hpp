#pragma once

#include <functional>

#include "cli/commands/common/invocation.hpp"
#include "core/backend/backend.hpp"
#include "core/os/reach.hpp"

namespace train::cli {

struct GcloudBuilder;

struct BuiltSpec {
  // It is not checked, and may lack a name.
  JobSpec spec;
  Notices notices;
  // Set if the --config was a service's own job file.
  std::optional<NativeJob> native;
};

// Where a command differs from `submit` in how it builds a job.
struct SpecRules {
  // Whether the source is installed unless a layer says otherwise.
  bool installs_source = false;
  // Whether the words after "--" are a command if nothing else says what runs. Otherwise they are always arguments.
  bool takes_command = false;
  // Whether the command goes on to send the current project with a job that needs it.
  bool sends_project = false;
  // A layer above the target's. The words after "--" are then added to its arguments.
  std::function<void(GcloudBuilder&)> apply_earlier_job = nullptr;
};

// The job that an invocation describes. Its target, its project's job, its --config and its flags each override those
// before. `backend` is null for a job that is not bound for any.
BuiltSpec build_spec(const Invocation& invocation, const Backend* backend, const SpecRules& rules = {});

// How far the code of `spec`, which was built from `invocation`, may reach.
ReachOptions read_reach_options(const Invocation& invocation, const JobSpec& spec);

// Whether a job file says nothing of this flag when it is off, or zero.
bool can_be_turned_off(const Flag& flag);
// Those of such flags that the target sets, and the project's job or the command line turns off.
Strings turned_off_defaults(const Invocation& invocation);

// Throws if one of `flags` has a value that no job could use.
void check_job_flags(const FlagValues& flags);

}  // namespace train::cli
