#pragma once

#include "backends/common/kubernetes/client/api.hpp"
#include "backends/common/kubernetes/settings.hpp"
#include "core/spec/job_spec.hpp"

namespace train::k8s {

// Whether the job renders differently from one cloud to the next.
bool depends_on_cloud(const JobSpec& spec);

// Cloud::none if there is no sign of any.
Cloud detect_cloud(Api& api);

}  // namespace train::k8s
