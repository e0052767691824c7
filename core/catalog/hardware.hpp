#pragma once

#include <cstdint>
#include <string>

// What a job can ask of a machine.
namespace train {

struct Accelerator {
  // Empty for any model.
  std::string type;
  int count = 0;
  bool operator==(const Accelerator&) const = default;
};

struct Size {
  std::string machine_type;
  // Zero where not given. These override the machine type.
  std::int64_t millicpus = 0;
  std::int64_t memory_bytes = 0;
  Accelerator accelerator;
  bool operator==(const Size&) const = default;
};

struct Tpu {
  std::string type;
  std::string topology;
  // Zero for the usual layout.
  int chips_per_host = 0;
  int slices = 1;
  // The TensorFlow version of a TPU node.
  std::string tf_version;
};

}  // namespace train
