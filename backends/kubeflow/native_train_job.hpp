#pragma once

#include "backends/common/kubernetes/native/manifest.hpp"

namespace train::kubeflow {

// Reads a TrainJob of Trainer 2.0 or later, with its runtime if that is in the same file.
void read_train_job(k8s::Manifest& manifest, JobImport& import);

}  // namespace train::kubeflow
