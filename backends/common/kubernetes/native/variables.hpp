#pragma once

#include "backends/common/kubernetes/native/pod.hpp"

namespace train::k8s {

// Reads `envFrom` and `env`, and adds the controller's own variables.
void read_variables(const Fields& container, PodImport& pod);

// Another container of the pod, for the overlay. It refers to no ConfigMap of the file, since that is not created.
Value with_file_variables(const Field& container, PodImport& pod);

}  // namespace train::k8s
