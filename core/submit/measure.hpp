#pragma once

#include <optional>
#include <vector>

#include "core/backend/replica_access.hpp"
#include "core/base/clock.hpp"

namespace train {

// A replica that is not running has neither a usage nor a failure.
struct Measurement {
  ReplicaStatus replica;
  std::optional<ReplicaUsage> usage;
  std::optional<Error> failure;
};

// Measures many at once. One that fails, or does not answer in time, does not keep the others from being measured.
std::vector<Measurement> measure_replicas(ReplicaAccess& access, const std::vector<ReplicaStatus>& replicas,
                                          const Clock& clock);

}  // namespace train
