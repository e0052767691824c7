#pragma once

#include <cstdint>
#include <string>

#include "core/code/bundle.hpp"
#include "core/document/value.hpp"
#include "core/spec/job_spec.hpp"

namespace train::azure_ml {

// How Azure ML starts a job's processes, and how each of them learns its rank.
// https://learn.microsoft.com/azure/machine-learning/how-to-train-distributed-gpu
struct Distribution {
  enum class Type : std::uint8_t {
    // One process on one node.
    none,
    // The service sets TF_CONFIG.
    tensorflow,
    // The service sets NODE_RANK, MASTER_ADDR and MASTER_PORT, which serve every other framework too.
    pytorch,
  };

  Type type = Type::none;
  int processes_per_node = 1;
  // The service starts the processes that torchrun would start on other backends.
  bool replaces_torchrun = false;
  // Each of a node's processes runs the launcher, so one installs the packages and the others wait for it.
  bool shares_preparation = false;
};

// The roles of `spec` must all have one size.
Distribution choose_distribution(const JobSpec& spec, const Bundle& bundle);

// The job's `distribution` property. Null for none.
Value distribution_property(const Distribution& distribution, const JobSpec& spec);

// The options that tell the launcher its rank and its peers, as text for the service's shell.
std::string rank_options(const Distribution& distribution);

}  // namespace train::azure_ml
