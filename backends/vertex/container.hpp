#pragma once

#include "backends/vertex/pools.hpp"
#include "core/backend/job.hpp"

namespace train::vertex {

// Says what a pool runs, by adding a containerSpec or a pythonPackageSpec to `pool_spec`.
// `spec` is the job's spec as Vertex counts its replicas.
void add_container(Value& pool_spec, const Job& job, const JobSpec& spec, const Pool& pool, Notices& notices);

}  // namespace train::vertex
