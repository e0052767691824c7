#pragma once

#include "backends/common/native/script.hpp"

namespace train {

// What a batch script was allocated. Zero means that it did not say.
struct SlurmAllocation {
  int nodes = 1;
  int tasks = 1;
  int tasks_per_node = 1;
  int cpus_per_task = 0;
  int cpus_per_node = 0;
  int gpus_per_task = 0;
  int gpus_per_node = 0;
};

// Gives a batch script Slurm's variables, and stand-ins for its commands, where there is no Slurm.
Prelude slurm_stand_ins(const SlurmAllocation& allocation);

}  // namespace train
