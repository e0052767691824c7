#pragma once

#include "cli/commands/common/build_spec.hpp"
#include "cli/commands/common/earlier_job.hpp"

// A rerun's job: its target's defaults, then the record of the earlier job, then the command line.
namespace train::cli {

// Gives the invocation the backend settings of the earlier job, and takes from its target the defaults that the earlier
// job had turned off.
void take_recorded_settings(Invocation& invocation, const EarlierJob& earlier, Notices& notices);

// It has no name, unless a flag gives it one. `backend` is as for build_spec.
BuiltSpec build_rerun_spec(const Invocation& invocation, const Backend* backend, const EarlierJob& earlier);

}  // namespace train::cli
