#include "backends/gke-tpu/settings.hpp"

namespace train::gke_tpu {
namespace {

const Setting kApi{.name = "tpu-api",
                   .placeholder = "API",
                   .help = "Run on the TPU's hosts, or reach a TPU Node from a CPU pod (default: slice; node for v2)",
                   .choices = {"slice", "node"},
                   .identifies = true};
const Setting kReservation{.name = "reservation",
                           .placeholder = "[PROJECT/]NAME",
                           .help = "Use this specific reservation",
                           .identifies = true};
const Setting kPlacementPolicy{.name = "placement-policy",
                               .placeholder = "NAME",
                               .help = "The workload policy, which tpu7x needs for several hosts",
                               .identifies = true};

// NAME, PROJECT/NAME, or the resource name projects/PROJECT/.../NAME.
Reservation parse_reservation(const std::string& text) {
  const auto parts = split(text, "/");
  Reservation reservation{.name = parts.back()};
  if (parts.size() > 1) reservation.project = parts[0] == "projects" ? parts[1] : parts[0];
  return reservation;
}

}  // namespace

std::vector<const Setting*> declared_settings() {
  return k8s::settings_with({&kApi, &kReservation, &kPlacementPolicy, &k8s::kWorkload});
}

Settings parse_settings(const SettingValues& values) {
  Settings settings{.common = k8s::parse_settings(values),
                    .workload = k8s::parse_workload(values),
                    .placement_policy = values.get(kPlacementPolicy)};
  if (!settings.common.cloud) settings.common.cloud = k8s::Cloud::gke;
  if (values.has(kApi)) settings.api = values.get(kApi) == "node" ? TpuApi::node : TpuApi::slice;
  if (values.has(kReservation)) settings.reservation = parse_reservation(values.get(kReservation));
  return settings;
}

}  // namespace train::gke_tpu
