#pragma once

#include <functional>
#include <string>

#include "core/backend/job.hpp"
#include "core/backend/plan.hpp"
#include "core/backend/setting.hpp"

namespace train::k8s {

struct BatchOptions {
  // Above 1, the replicas are split evenly over as many Jobs of a JobSet.
  int slices = 1;
  StringMap job_set_annotations;
  std::function<void(Value& pod_template)> adjust = nullptr;
};

// Why a plain Job cannot run this job at all; empty if it can.
std::string needs_job_set(const JobSpec& spec);
// Whether only a JobSet can restart this job's replicas together.
bool prefers_job_set(const JobSpec& spec);

// A Job, or a JobSet where the job or --workload asks for one.
Plan render_batch(const Job& job, const SettingValues& settings, const BatchOptions& options = {});

}  // namespace train::k8s
