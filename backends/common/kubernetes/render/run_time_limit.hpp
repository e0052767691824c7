#pragma once

#include "core/document/value.hpp"
#include "core/spec/job_spec.hpp"

// --max-run-time in a Job. The Job's own deadline deletes its pods, and their logs with them. A pod's deadline leaves
// the pod in place, so that comes first, and the Job's is there for pods that wait for a node.
namespace train::k8s {

// The launcher exits with this code when its pod is stopped at about its deadline: 128 and SIGXCPU.
constexpr int kDeadlineExitCode = 152;

// `job` is a Job's spec, with its template and its failure policy. `stands_alone` is false within a JobSet.
void limit_run_time(Value& job, const JobSpec& spec, bool stands_alone);

// The Job object `job` for a cluster before Kubernetes 1.29, where the first pod to end has the others deleted.
Value without_index_limits(Value job);

}  // namespace train::k8s
