#pragma once

#include <string>
#include <string_view>

#include "backends/common/kubernetes/settings.hpp"
#include "core/base/reporter.hpp"
#include "core/catalog/hardware.hpp"

// Which nodes a pod runs on: its node selectors, affinity and tolerations.
namespace train::k8s {

constexpr const char* kGpuResource = "nvidia.com/gpu";
constexpr const char* kTpuResource = "google.com/tpu";

struct NodeNeeds {
  Accelerator gpus;
  bool spot = false;
};

// Brings a pod to the nodes of `cloud` that meet `needs`, --vm-size and --node-selector.
void place_pod(Value& pod_spec, const NodeNeeds& needs, Cloud cloud, const Settings& settings, Notices& notices);

// Adds a node selector. Throws if the pod already asks for another value of `label`.
void select_nodes(Value& pod_spec, const std::string& label, const std::string& value);
// Lets the pod run on nodes with this NoSchedule taint. An empty `value` matches any.
void tolerate_taint(Value& pod_spec, std::string_view key, std::string_view value = {});

// For a kind of job that cannot hold an affinity: keeps its first alternative, as node selectors.
void flatten_affinity(Value& pod_spec, Notices& notices);

}  // namespace train::k8s
