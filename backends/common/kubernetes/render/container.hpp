#pragma once

#include "backends/common/kubernetes/render/pod_inputs.hpp"

namespace train::k8s {

// The container that runs the program in `group`'s pods: its image, command, variables and resources.
// Adds to `pod_template` what the command depends on, such as the launcher's volumes.
Value program_container(const PodInputs& inputs, const PodGroup& group, Value& pod_template, Notices& notices);

// Whether a finished template starts the launcher as process 1, which then stays as the program's parent.
bool is_supervised(const Value& pod_template);
// See start_line.hpp.
bool prints_start_line(const Value& container);
// `pod_template` must be supervised.
void add_launcher_option(Value& pod_template, const std::string& option, const std::string& value);

}  // namespace train::k8s
