#pragma once

#include "cli/job/builder.hpp"
#include "cli/targets/targets.hpp"

namespace train::cli {

// Applies the flags of one target or command line that describe the job.
void apply_layer(Draft& draft, const Uses& uses, bool is_target);

// Works out what the layers left open, and puts the target's images and accelerators in. The result is not checked.
// `project` completes a short key name. Without `runs_images`, nothing is said about them.
JobSpec resolve(Draft& draft, const Target& target, const std::string& project, bool runs_images);

}  // namespace train::cli
