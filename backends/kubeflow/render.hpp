#pragma once

#include "backends/common/kubernetes/client/kinds.hpp"
#include "core/backend/job.hpp"
#include "core/backend/plan.hpp"
#include "core/backend/setting.hpp"

namespace train::kubeflow {

inline const Setting kApi{
    .name = "kubeflow-api",
    .placeholder = "API",
    .help = "Training Operator (v1) or Trainer (v2) (default: what is installed; v1 in a dry run)",
    .choices = {"v1", "v2"}};
inline const Setting kRelease{
    .name = "trainer-release",
    .placeholder = "RELEASE",
    .help = "Whose form of TrainJob to render (default: the cluster's; the newest in a dry run)",
    .choices = {"2.3", "2.2", "2.1", "2.0"}};
inline const auto kRuntime =
    identifying({.name = "trainer-runtime",
                 .placeholder = "[KIND/]NAME",
                 .help = "The TrainJob's runtime (default: the framework's stock ClusterTrainingRuntime)"});

// The Training Operator's kind for a framework.
const k8s::Kind& operator_kind(Framework framework);
Plan render_operator_job(const Job& job, const SettingValues& settings);
Plan render_train_job(const Job& job, const SettingValues& settings);

}  // namespace train::kubeflow
