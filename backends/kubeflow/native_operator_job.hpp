#pragma once

#include "backends/common/kubernetes/native/manifest.hpp"

namespace train::kubeflow {

// Reads a job of the Training Operator, in any of its API versions. False for another kind.
bool read_operator_job(k8s::Manifest& manifest, JobImport& import);

}  // namespace train::kubeflow
