#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "backends/common/kubernetes/settings.hpp"

namespace train::gke_tpu {

// How a pod gets its TPU.
enum class TpuApi : std::uint8_t {
  // It runs on one of the TPU's own hosts, which are GKE nodes.
  slice,
  // It runs on a CPU node, and reaches a TPU Node over the network.
  node,
};

struct Reservation {
  std::string name;
  // Only for a reservation that another project shares.
  std::optional<std::string> project;
};

struct Settings {
  // Its cloud is GKE, unless --cloud names another, which `render` refuses.
  k8s::Settings common;
  // Unset for a Job wherever one is enough.
  std::optional<k8s::Workload> workload;
  // Unset to choose by the TPU's type.
  std::optional<TpuApi> api;
  std::optional<Reservation> reservation;
  // Empty for none.
  std::string placement_policy;
};

using k8s::Facts;

std::vector<const Setting*> declared_settings();
Settings parse_settings(const SettingValues& values);

}  // namespace train::gke_tpu
