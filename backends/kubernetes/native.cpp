#include "backends/kubernetes/native.hpp"

#include "backends/common/kubernetes/native/batch_job.hpp"
#include "backends/common/kubernetes/native/job_set.hpp"

namespace train::kubernetes {

std::optional<NativeJob> read_native_job(const NativeFile& file, const NativeRequest& request) {
  auto manifest = k8s::Manifest::find_in(file);
  if (!manifest || !contains(Strings{"Job", "JobSet"}, manifest->kind())) return std::nullopt;

  JobImport import(request, k8s::goes_to_cluster(request));
  if (manifest->kind() == "Job") {
    k8s::read_batch_job(*manifest, import);
  } else {
    k8s::read_job_set(*manifest, import);
  }
  manifest->report_unused_objects(import);
  return std::move(import.job);
}

}  // namespace train::kubernetes
