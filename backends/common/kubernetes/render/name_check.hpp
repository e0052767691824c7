#pragma once

#include "backends/common/kubernetes/settings.hpp"
#include "core/spec/job_spec.hpp"

namespace train::k8s {

// Throws, naming the flag, for a label or an object's name that the cluster would reject.
// https://kubernetes.io/docs/concepts/overview/working-with-objects/names/
void check_names(const JobSpec& spec, const Settings& settings);

}  // namespace train::k8s
