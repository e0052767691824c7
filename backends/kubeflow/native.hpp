#pragma once

#include <optional>

#include "core/backend/native_file.hpp"

namespace train::kubeflow {

// Nothing unless the file holds a TFJob, PyTorchJob, JAXJob, XGBoostJob or TrainJob.
std::optional<NativeJob> read_native_job(const NativeFile& file, const NativeRequest& request);

}  // namespace train::kubeflow
