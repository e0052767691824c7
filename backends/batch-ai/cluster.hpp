#pragma once

#include "backends/batch-ai/settings.hpp"
#include "backends/batch-ai/volumes.hpp"
#include "core/backend/plan.hpp"
#include "core/spec/job_spec.hpp"

// Size and priority belong to a cluster, not to its jobs. In both functions, all roles of `spec` have one size.
namespace train::batch_ai {

// Adds a cluster with room for `job_nodes` to the Plan's shared objects.
void add_new_cluster(Plan& plan, const JobSpec& spec, int job_nodes, const Volumes& volumes, const Settings& settings);

// Names the settings that have no effect when no cluster is created.
void report_unused_cluster_settings(const JobSpec& spec, const Settings& settings, Notices& notices);

}  // namespace train::batch_ai
