#pragma once

#include <string>

#include "core/base/text.hpp"

namespace train {

constexpr int kTensorFlowPort = 2222;
// The launcher's default for --port is the same.
constexpr int kRendezvousPort = 29500;

// Where the replicas listen.
struct Addresses {
  // HOST:PORT for each rank.
  Strings hosts;
  // The port on the first host where PyTorch, XGBoost and JAX ranks meet.
  std::string rendezvous_port = std::to_string(kRendezvousPort);
};

}  // namespace train
