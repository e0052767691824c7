#pragma once

#include <string>
#include <vector>

#include "core/base/reporter.hpp"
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

// The smallest size that has the GPUs of `size`, and as much of the rest as such a size can. Reports the choice.
// With `up_to_2018`, from the series of that time; else from today's, with a successor for a GPU that is gone.
const AzureSize& choose_azure_size(const Size& size, bool up_to_2018, Notices& notices);

// Throws if a size that the user has named is known to have fewer GPUs, and warns of one that is gone.
void check_azure_size(const std::string& name, const Accelerator& gpus, bool up_to_2018, Notices& notices);

}  // namespace train
