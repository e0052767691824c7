#pragma once

#include <optional>
#include <string>

#include "backends/common/kubernetes/client/api.hpp"
#include "backends/common/kubernetes/settings.hpp"
#include "core/spec/job_spec.hpp"

// A Job ends before all its pods have only through `successPolicy`. Kubernetes 1.29 and earlier refuse that field, and
// 1.30 drops it in silence, so that the job would wait for ever for its parameter servers.
namespace train::k8s {

// Whether the job would be such a Job on such a cluster, and has to be a JobSet instead. Throws if it cannot be one,
// and has parameter servers.
bool discover_need_for_job_set(Api& api, const JobSpec& spec, std::optional<Workload> workload, Notices& notices);

// As Api::create. If the object is a Job, and the cluster refuses or drops its success policy, the Job is created
// without one, with a warning. If it has parameter servers this throws instead, and leaves nothing behind.
std::optional<Value> create_with_success_policy(Api& api, const Value& object, bool dry_run = false);

}  // namespace train::k8s
