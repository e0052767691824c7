#pragma once

#include "backends/common/kubernetes/native/pod.hpp"

namespace train::k8s {

// Whether the container's command names a file or a Python module of the current folder.
bool names_project_file(const Fields& container);

// Reads `command`, `args` and `workingDir`. The pod's prelude and variables must be complete.
void read_program(const Fields& container, PodImport& pod);

}  // namespace train::k8s
