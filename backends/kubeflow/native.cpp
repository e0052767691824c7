#include "backends/kubeflow/native.hpp"

#include "backends/kubeflow/native_operator_job.hpp"
#include "backends/kubeflow/native_train_job.hpp"

namespace train::kubeflow {

std::optional<NativeJob> read_native_job(const NativeFile& file, const NativeRequest& request) {
  auto manifest = k8s::Manifest::find_in(file);
  if (!manifest) return std::nullopt;

  JobImport import(request, k8s::goes_to_cluster(request));
  if (manifest->kind() == "TrainJob") {
    read_train_job(*manifest, import);
  } else if (!read_operator_job(*manifest, import)) {
    return std::nullopt;
  }
  manifest->report_unused_objects(import);
  return std::move(import.job);
}

}  // namespace train::kubeflow
