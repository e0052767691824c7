#pragma once

#include "backends/common/kubernetes/render/pod_inputs.hpp"

namespace train::k8s {

// The PodTemplateSpec of `group`, with the user's overlay applied.
Value render_pod_template(const PodInputs& inputs, const PodGroup& group, Notices& notices);

// The container that runs the program, in a pod template.
Value& edit_program_container(Value& pod_template);

}  // namespace train::k8s
