#pragma once

#include <optional>
#include <vector>

#include "backends/common/kubernetes/settings.hpp"

namespace train::kubernetes {

struct Settings {
  k8s::Settings common;
  // Unset for a Job wherever one is enough.
  std::optional<k8s::Workload> workload;
};

struct Facts {
  k8s::Facts common;
  // Assumed, unless the job would use a JobSet and the cluster turns out to have none.
  bool has_job_set = true;

  bool operator==(const Facts&) const = default;
};

std::vector<const Setting*> declared_settings();
Settings parse_settings(const SettingValues& values);

}  // namespace train::kubernetes
