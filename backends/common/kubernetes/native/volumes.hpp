#pragma once

#include <vector>

#include "backends/common/kubernetes/native/pod.hpp"

namespace train::k8s {

// Reads the pod's `volumes` and the program's `volumeMounts`. `other_containers` may mount the same volumes.
void read_volumes(const Fields& pod_spec, const Fields& container, const std::vector<Field>& other_containers,
                  PodImport& pod);

}  // namespace train::k8s
