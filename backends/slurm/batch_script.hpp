#pragma once

#include <map>

#include "backends/slurm/allocation.hpp"
#include "backends/slurm/containers.hpp"

namespace train::slurm {

// What starts each replica of one role.
struct RoleStart {
  StringMap variables;
  Strings launcher_options;
  Strings command;
};

struct BatchJob {
  std::string folder;
  std::string start_folder;
  std::vector<Group> groups;
  Container container;
  std::map<RoleKind, RoleStart> roles;
  // Comes first in PATH. May be empty.
  std::string python_folder;
};

// The script that sbatch is given. Users' text is in it only in quotes.
std::string batch_script(const JobSpec& spec, const BatchJob& job);

// The roles that are replicas. A program that starts its own tasks is only one.
JobSpec with_replicas_that_run(JobSpec spec);

}  // namespace train::slurm
