#include "backends/registry.hpp"

#include "backends/common/kubernetes/settings.hpp"
#include "core/base/error.hpp"

namespace train {

// Each is defined in its own folder's backend.cpp. To add a backend, declare it here and list it below.
const Backend& kubernetes_backend();
const Backend& kubeflow_backend();
const Backend& gke_tpu_backend();
const Backend& ffdl_backend();
const Backend& batch_ai_backend();
const Backend& vertex_backend();
const Backend& azure_ml_backend();

const std::vector<const Backend*>& backends() {
  static const std::vector<const Backend*> kAll{
      &local_backend(), &kubernetes_backend(), &kubeflow_backend(), &gke_tpu_backend(),
      &ffdl_backend(),  &batch_ai_backend(),   &vertex_backend(),   &azure_ml_backend(),
  };
  return kAll;
}

Strings backend_names() {
  Strings names;
  for (const auto* backend : backends()) names.push_back(backend->info().name);
  return names;
}

const Backend& find_backend(std::string_view name) {
  const auto chosen = parse_choice(name, backend_names());
  for (const auto* backend : backends()) {
    if (backend->info().name == chosen) return *backend;
  }
  throw Error(ErrorKind::bug, "no backend is called " + chosen);
}

const Backend& default_volume_backend() { return kubernetes_backend(); }

Strings known_values(const Setting& setting, const SettingValues& given) {
  const bool wants_context = setting.name == k8s::kContext.name;
  if (!wants_context && setting.name != k8s::kNamespace.name) return {};

  Strings values;
  for (const auto& [context, name_space] : k8s::namespaces_by_context({.kubeconfig = given.get(k8s::kKubeconfig)})) {
    const auto& value = wants_context ? context : name_space;
    if (!value.empty() && !contains(values, value)) values.push_back(value);
  }
  return values;
}

}  // namespace train
