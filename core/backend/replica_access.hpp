#pragma once

namespace train {

// A way into the running replicas of one job.
class ReplicaAccess {
 public:
  virtual ~ReplicaAccess() = default;
};

}  // namespace train
