#include "backends/kubernetes/settings.hpp"

namespace train::kubernetes {

std::vector<const Setting*> declared_settings() { return k8s::settings_with({&k8s::kWorkload}); }

Settings parse_settings(const SettingValues& values) {
  return {.common = k8s::parse_settings(values), .workload = k8s::parse_workload(values)};
}

}  // namespace train::kubernetes
