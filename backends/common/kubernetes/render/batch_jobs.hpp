#pragma once

#include <functional>
#include <optional>
#include <string>

#include "backends/common/kubernetes/settings.hpp"
#include "core/backend/job.hpp"
#include "core/backend/plan.hpp"

// A job as a Job (batch/v1), or as a JobSet of them.
namespace train::k8s {

struct BatchOptions {
  // What --workload asks for. Unset for a Job wherever one is enough.
  std::optional<Workload> workload;
  // Above 1, the replicas are split evenly over this many Jobs of a JobSet.
  int slices = 1;
  StringMap job_set_annotations;
  // See Layout::customize_pod.
  std::function<void(Value& pod_template)> customize_pod = nullptr;
};

// Why a plain Job cannot run this job at all. Nothing if it can.
std::optional<std::string> why_job_set_is_required(const JobSpec& spec);
// Whether the job has several replicas to restart, which only a JobSet restarts together.
bool prefers_job_set(const JobSpec& spec);

Plan render_batch(const Job& job, const Settings& settings, const Facts& facts, const BatchOptions& options);

}  // namespace train::k8s
