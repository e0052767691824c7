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

using k8s::Facts;

std::vector<const Setting*> declared_settings();
Settings parse_settings(const SettingValues& values);

}  // namespace train::kubernetes
