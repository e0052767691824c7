#pragma once

#include "backends/slurm/settings.hpp"
#include "core/base/reporter.hpp"
#include "core/spec/job_spec.hpp"

namespace train::slurm {

// How a task gets into the job's image. Both are empty for a job that runs in none.
struct Container {
  // What stands between srun's own options and the task's command.
  Strings words;
  // A shell command that runs once, before the first task.
  std::string pull;
};

// `shared_folder` is --slurm-dir, as an absolute path.
Container plan_container(const JobSpec& spec, const std::string& shared_folder, ContainerRuntime runtime,
                         Notices& notices);

}  // namespace train::slurm
