#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "backends/common/kubernetes/settings.hpp"
#include "backends/kubeflow/trainer_release.hpp"

namespace train::kubeflow {

inline const Setting kApi{
    .name = "kubeflow-api",
    .placeholder = "API",
    .help = "Training Operator (v1) or Trainer (v2) (default: what is installed; v1 in a dry run)",
    .choices = {"v1", "v2"}};
inline const Setting kRuntime{
    .name = "trainer-runtime",
    .placeholder = "[KIND/]NAME",
    .help = "The TrainJob's runtime (default: Trainer's ClusterTrainingRuntime for the framework)",
    .identifies = true};

enum class KubeflowApi : std::uint8_t {
  // v1: TFJob, PyTorchJob, JAXJob and XGBoostJob.
  training_operator,
  // v2: TrainJob.
  trainer,
};

// A TrainJob's runtime, as the user wrote it.
struct TrainerRuntime {
  // Unset for Trainer's default, a ClusterTrainingRuntime.
  std::optional<std::string> kind;
  std::string name;
};

struct Settings {
  k8s::Settings common;
  // Each of these two is unset to use what the cluster has.
  std::optional<KubeflowApi> api;
  std::optional<TrainerRelease> release;
  // Unset for the one that Trainer ships for the job's framework.
  std::optional<TrainerRuntime> runtime;
};

// What the cluster has. A setting overrides its fact.
struct Facts {
  k8s::Facts common;
  KubeflowApi api = KubeflowApi::training_operator;
  TrainerRelease release = kTrainerReleases.front();

  bool operator==(const Facts&) const = default;
};

std::vector<const Setting*> declared_settings();
Settings parse_settings(const SettingValues& values);

}  // namespace train::kubeflow
