#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "core/catalog/hardware.hpp"

namespace train {

// One slice of TPU chips.
struct TpuSlice {
  // As Cloud TPU spells it, such as "v5litepod-16". The number counts cores.
  std::string type;
  std::string generation;
  int cores = 0;
  int chips = 0;
  int chips_per_host = 0;
  std::string topology;
  // GKE's cloud.google.com/gke-tpu-accelerator; empty for v2, which GKE has no nodes for.
  std::string node_label;
  std::string machine_type;

  [[nodiscard]] int hosts() const { return chips / chips_per_host; }
};

// Throws for a slice that cannot exist, and names the nearest that do.
TpuSlice resolve_tpu(const Tpu& requested);

// The generation that a TPU machine type such as ct5lp-hightpu-4t belongs to, with its chips per host.
// Nothing for any other machine type.
std::optional<Tpu> tpu_of_machine(std::string_view machine_type);
// The generation whose nodes have this label. For one that is newer than the table, the label itself.
std::string tpu_type_of_node_label(const std::string& label);

}  // namespace train
