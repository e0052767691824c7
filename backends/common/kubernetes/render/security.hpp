#pragma once

#include "backends/common/kubernetes/render/pod_inputs.hpp"

// Which user a pod runs as, and what it may do. These come after the overlay, and keep every field that it has set.
namespace train::k8s {

// Most images run as root, and only a node can tell. This is the usual ID of an image's first ordinary user and group.
constexpr int kOrdinaryId = 1000;

// https://kubernetes.io/docs/concepts/security/pod-security-standards/#restricted
// Throws for a volume that the standard forbids.
void meet_restricted_standard(Value& pod_template, const PodInputs& inputs, Notices& notices);

// A new disk belongs to root. This lets an image that runs as another user write to the job's --scratch disks.
void make_scratch_writable(Value& pod_template, const PodInputs& inputs, Notices& notices);
// Whether a pod's securityContext holds only what make_scratch_writable has put there.
bool is_only_for_scratch(const Value& security_context);

}  // namespace train::k8s
