#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "backends/common/kubernetes/client/kinds.hpp"
#include "core/launcher/launcher.hpp"
#include "core/spec/job_spec.hpp"

// How a job's replicas map onto pods.
namespace train::k8s {

// Pods that are created from one template, and have consecutive ranks.
struct PodGroup {
  std::string name;
  // The role of the first pod, which the template is made for.
  RoleKind role = RoleKind::chief;
  int first_rank = 0;
  // In each Job.
  int pods = 1;
  // A JobSet can repeat the group as several Jobs.
  int jobs = 1;
};

// How one kind of job numbers and names its pods.
struct Layout {
  const Kind* kind = nullptr;
  std::vector<PodGroup> groups;
  // The name of the container that runs the program.
  std::string container = "train";
  // The downward API's fieldPath for a pod's index in its group.
  std::string index_field;
  // The DNS name at which other pods reach a pod.
  std::function<std::string(const PodGroup& group, int job_index, int pod_index)> host_name;
  int rendezvous_port = kRendezvousPort;
  // False if the kind cannot set shareProcessNamespace, so that only the launcher keeps the program from being PID 1.
  bool can_share_processes = true;
  // Whether the cluster has an image for a job that names none.
  bool has_default_image = false;
  // A backend's own changes to each pod template. The user's overlay is applied after them.
  std::function<void(Value& pod_template)> customize_pod = nullptr;
};

// Each group is named after its role.
std::vector<PodGroup> group_per_role(const JobSpec& spec);
// All replicas in one group.
PodGroup single_group(const JobSpec& spec, std::string name);

// Whether one pod template can serve all roles.
bool has_one_pod_shape(const JobSpec& spec);
// Whether all of the group's pods have the role of its first.
bool has_one_role(const JobSpec& spec, const PodGroup& group);

// Where each replica listens. Throws if the addresses do not fit in TF_CONFIG.
Addresses replica_addresses(const JobSpec& spec, const Layout& layout);

// The downward API's fieldPath for one of the pod's own annotations, or labels.
std::string annotation_field(std::string_view key);
std::string label_field(std::string_view key);

}  // namespace train::k8s
