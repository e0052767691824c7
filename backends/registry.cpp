#include "backends/registry.hpp"

#include <algorithm>

#include "backends/common/kubernetes/settings.hpp"
#include "backends/common/native/sbatch.hpp"
#include "backends/common/native/skypilot.hpp"
#include "backends/common/native/templates.hpp"
#include "core/base/error.hpp"
#include "core/document/document.hpp"

namespace train {

// Each is defined in its own folder's backend.cpp. To add a backend, declare it here and list it below.
const Backend& kubernetes_backend();
const Backend& kubeflow_backend();
const Backend& gke_tpu_backend();
const Backend& slurm_backend();
const Backend& ffdl_backend();
const Backend& batch_ai_backend();
const Backend& vertex_backend();
const Backend& azure_ml_backend();

const std::vector<const Backend*>& backends() {
  static const std::vector<const Backend*> kAll{
      &local_backend(), &kubernetes_backend(), &kubeflow_backend(), &gke_tpu_backend(),  &slurm_backend(),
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

const Backend& default_volume_backend(const std::string& location) {
  return parse_uri(location).kind == Uri::Kind::slurm ? slurm_backend() : kubernetes_backend();
}

namespace {

std::optional<NativeJob> read_documents_of_service(const NativeFile& file, const NativeRequest& request) {
  const auto is_ours = [](const Value& document) {
    return document["apiVersion"].text().starts_with("train/") || document.has("api_version");
  };
  if (std::ranges::any_of(file.documents, is_ours)) return std::nullopt;

  for (const auto* backend : backends()) {
    if (auto job = backend->read_native(file, request)) return job;
  }
  return read_skypilot_task(file, request);
}

}  // namespace

std::optional<NativeJob> read_native_file(const std::string& name, const std::string& text,
                                          const NativeRequest& request) {
  NativeFile file{.name = name, .text = text};
  std::optional<NativeJob> job;
  try {
    const bool is_script = is_sbatch_script(name, text);
    if (!is_script) file.documents = parse_documents(text, name);
    job = is_script ? read_sbatch_script(file, request) : read_documents_of_service(file, request);
  } catch (const Error&) {
    // A template is rarely valid as it stands, and then that is the cause to name.
    refuse_template(text, name);
    throw;
  }
  if (job) refuse_template(text, name);
  return job;
}

bool is_native_script(const std::string& name, const std::string& text) { return is_sbatch_script(name, text); }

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
