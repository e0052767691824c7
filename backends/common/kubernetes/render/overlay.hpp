#pragma once

#include <string>

#include "core/spec/job_spec.hpp"

// The user's --overlay: a pod template, or only its `spec`.
namespace train::k8s {

// In the overlay, a container that has no name or is named "train" means `main_container`.
void apply_overlay(Value& pod_template, const Value& overlay, const std::string& main_container);

// Whether an overlay gives the container a process namespace in which another process is already PID 1.
bool shares_process_namespace(const JobSpec& spec);

}  // namespace train::k8s
