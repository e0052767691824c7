#pragma once

#include "backends/common/kubernetes/native/pod.hpp"

namespace train::k8s {

// Reads the container's `resources` and the pod's `nodeSelector`, which together say what machine it needs.
void read_resources(const Fields& container, const Fields& pod_spec, const Value& pod_metadata, PodImport& pod);

}  // namespace train::k8s
