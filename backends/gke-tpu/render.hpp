#pragma once

#include "core/backend/job.hpp"
#include "core/backend/plan.hpp"
#include "core/backend/setting.hpp"

namespace train::gke_tpu {

inline const auto kApi =
    identifying({.name = "tpu-api",
                 .placeholder = "API",
                 .help = "Run on the TPU's hosts, or reach a TPU Node from a CPU pod (default: slice; node for v2)",
                 .choices = {"slice", "node"}});
inline const auto kReservation = identifying({"reservation", "[PROJECT/]NAME", "Use this specific reservation"});
inline const auto kPlacementPolicy =
    identifying({"placement-policy", "NAME", "The workload policy, which tpu7x needs for several hosts"});

// The job as it runs in the chosen form: its replicas and sizes differ between the two.
Job adapt(Job job, const SettingValues& settings, Notices& notices);
Plan render(const Job& job, const SettingValues& settings);

}  // namespace train::gke_tpu
