#pragma once

#include "backends/kubeflow/settings.hpp"
#include "core/backend/job.hpp"
#include "core/backend/plan.hpp"

// Jobs for Kubeflow Trainer (--kubeflow-api v2). A TrainJob has no pod template of its own: it names a runtime that
// has one, and changes that through `spec.trainer` and a patch.
// https://github.com/kubeflow/trainer/blob/master/pkg/apis/trainer/v1alpha1/trainjob_types.go
namespace train::kubeflow {

// The launcher sets every framework's variables, so PyTorch's runtime serves where a release has no better one.
std::string default_runtime(Framework framework, TrainerRelease release);

Plan render_train_job(const Job& job, const Settings& settings, const k8s::Facts& facts, TrainerRelease release);

}  // namespace train::kubeflow
