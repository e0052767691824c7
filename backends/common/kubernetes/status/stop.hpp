#pragma once

#include <optional>
#include <string>

#include "backends/common/kubernetes/client/api.hpp"
#include "core/base/time.hpp"

namespace train::k8s {

// Ends a job's pods for good and keeps its object, and with permission to patch them, the pods too.
// With `failure`, the job counts as failed for that reason.
// `start_time` is recorded, because deleted pods take it with them. Throws if the job could run again.
// Stopping it again is harmless, and keeps the time and the reason of the first stop.
void stop_job(Api& api, const Value& job, const std::string& failure, std::optional<Time> start_time);

// Whether the job is past a deadline that the Training Operator will not notice until something changes.
bool is_overdue_unnoticed(const Value& job, Time now);
// Is such a change. Does nothing if the user may not patch the job.
void nudge_operator(Api& api, const Value& job);
// Whether it is past a deadline that the operator never will notice: its clock starts once all pods could be made.
bool is_overdue_unstarted(const Value& job, Time now);

// Whether a Job or JobSet has waited for all of its --max-run-time. Its own deadline is later, to let its pods stay.
bool has_waited_past_pod_deadline(const Value& job, Time now);

}  // namespace train::k8s
