#pragma once

#include <string>

#include "backends/common/kubernetes/client/api.hpp"
#include "core/spec/job_spec.hpp"

namespace train::k8s {

// Whether the job renders differently from one cloud to the next.
bool depends_on_cloud(const JobSpec& spec);

// "aks", "gke" or "eks"; empty if there is no sign of any.
std::string detect_cloud(Api& api);

}  // namespace train::k8s
