#pragma once

#include <string>
#include <vector>

#include "core/spec/job_spec.hpp"

namespace train {

struct AzureSize {
  std::string name;
  int cpus = 0;
  int memory_gib = 0;
  // The type is Google's name for the model.
  Accelerator gpus;
  bool retired = false;
};

// Within a GPU model, smallest first.
const std::vector<AzureSize>& azure_sizes();

}  // namespace train
