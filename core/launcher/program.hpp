#pragma once

#include <string>

#include "core/code/bundle.hpp"
#include "core/spec/job_spec.hpp"

// The command line of a replica's program.
namespace train {

std::string default_python(const JobSpec& spec);

// Zero for a program that does not start through torchrun.
int processes_per_node(const JobSpec& spec, const Bundle& bundle, RoleKind role);

// What starts a replica of `role`, arguments included. For an image's entrypoint, the arguments alone.
Strings program_command(const JobSpec& spec, const Bundle& bundle, RoleKind role, const std::string& python);

}  // namespace train
