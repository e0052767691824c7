#pragma once

#include "backends/common/kubernetes/render/pod_inputs.hpp"

namespace train::k8s {

// The container that runs the program in `group`'s pods: its image, command, variables and resources.
// Adds to `pod_template` what the command depends on, such as the launcher's volumes.
Value program_container(const PodInputs& inputs, const PodGroup& group, Value& pod_template, Notices& notices);

}  // namespace train::k8s
