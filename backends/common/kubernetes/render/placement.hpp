#pragma once

#include <string>

#include "core/backend/setting.hpp"
#include "core/base/reporter.hpp"
#include "core/spec/job_spec.hpp"

namespace train::k8s {

constexpr const char* kGpuResource = "nvidia.com/gpu";

// Throws if the pod already asks for another value of `label`.
void select_nodes(Value& pod_spec, const std::string& label, const std::string& value);
// Adds the node selectors, affinity and tolerations that bring a pod to the right nodes of `cloud`.
void place_pod(Value& pod_spec, const Accelerator& gpus, bool spot, const std::string& cloud,
               const SettingValues& settings, Notices& notices);

// For an object that cannot hold an affinity: keeps the first of its choices as a node selector.
void flatten_affinity(Value& pod_spec, Notices& notices);

}  // namespace train::k8s
