#pragma once

#include "backends/common/kubernetes/native/manifest.hpp"

namespace train::k8s {

// https://jobset.sigs.k8s.io/docs/reference/jobset.v1alpha2/
void read_job_set(Manifest& manifest, JobImport& import);

}  // namespace train::k8s
