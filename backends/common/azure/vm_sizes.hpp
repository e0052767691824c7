#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/base/reporter.hpp"
#include "core/catalog/hardware.hpp"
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

// The GPU sizes that a service offers. Those of 2018, when Batch AI was last updated, are all retired today.
enum class AzureEra : std::uint8_t { today, year_2018 };

// Within a GPU model, smallest first.
const std::vector<AzureSize>& azure_sizes();

// The smallest size that has the GPUs of `size`, and as much of its CPU and memory as such a size can have.
// Today, a GPU model that Azure lacks is replaced by its successor. Reports the choice.
const AzureSize& choose_azure_size(const Size& size, AzureEra era, Notices& notices);

// Throws if a size that the user has named is known to have too few GPUs, and warns of one that is retired.
void check_azure_size(const std::string& name, const Accelerator& gpus, AzureEra era, Notices& notices);

// Parameter servers share the other replicas' nodes.
int node_count(const JobSpec& spec);

}  // namespace train
