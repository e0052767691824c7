#pragma once

#include <optional>

#include "backends/common/kubernetes/client/api.hpp"
#include "backends/common/kubernetes/settings.hpp"
#include "core/spec/job_spec.hpp"

// What a submit asks the cluster before it creates a job. Nothing is asked that the job does not depend on.
namespace train::k8s {

// Detects the cloud and the Pod Security Standard, and warns of a queue or storage that the job needs and the cluster
// lacks.
Facts discover_facts(Api& api, const JobSpec& spec, const Settings& settings, Notices& notices);

// The same, and whether the job can or must be a JobSet. Throws if it needs one and the cluster has none.
// `workload` is what --workload asks for.
Facts discover_batch_facts(Api& api, const JobSpec& spec, const Settings& settings, std::optional<Workload> workload,
                           Notices& notices);

}  // namespace train::k8s
