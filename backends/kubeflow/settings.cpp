#include "backends/kubeflow/settings.hpp"

namespace train::kubeflow {
namespace {

Strings release_names() {
  Strings names;
  for (const auto& release : kTrainerReleases) names.push_back(release.text());
  return names;
}

const Setting kRelease{
    .name = "trainer-release",
    .placeholder = "RELEASE",
    .help = "The Trainer release to render a TrainJob for (default: the cluster's; the newest in a dry run)",
    .choices = release_names()};

std::optional<KubeflowApi> parse_api(const SettingValues& values) {
  if (!values.has(kApi)) return std::nullopt;
  return values.get(kApi) == "v2" ? KubeflowApi::trainer : KubeflowApi::training_operator;
}

std::optional<TrainerRelease> parse_release(const SettingValues& values) {
  for (const auto& release : kTrainerReleases) {
    if (values.get(kRelease) == release.text()) return release;
  }
  return std::nullopt;
}

std::optional<TrainerRuntime> parse_runtime(const SettingValues& values) {
  if (!values.has(kRuntime)) return std::nullopt;
  const auto text = values.get(kRuntime);
  const auto kind_and_name = split_once(text, "/");
  if (!kind_and_name) return TrainerRuntime{.name = text};
  return TrainerRuntime{.kind = kind_and_name->first, .name = kind_and_name->second};
}

}  // namespace

std::vector<const Setting*> declared_settings() { return k8s::settings_with({&kApi, &kRelease, &kRuntime}); }

Settings parse_settings(const SettingValues& values) {
  return {.common = k8s::parse_settings(values),
          .api = parse_api(values),
          .release = parse_release(values),
          .runtime = parse_runtime(values)};
}

}  // namespace train::kubeflow
