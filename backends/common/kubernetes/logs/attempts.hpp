#pragma once

#include "backends/common/kubernetes/logs/container_log.hpp"
#include "backends/common/kubernetes/status/pods.hpp"

// Which run of its replica a log is of. A Job does not count the pods that were deleted, and so neither does this.
namespace train::k8s {

// Counting from 1. `log` is one of `pod`'s, which is among the job's `pods`.
int attempt_of(const ContainerLog& log, const Value& pod, const Pods& pods);

// Throws if the query asks for an attempt that is over, and of which no pod has a log.
void require_attempt(const JobStatus& job, const Pods& pods, const LogQuery& query);

// Whether each selected replica is surely in its first run, and its node still serves the start of the log.
bool has_every_line(Api& api, const JobStatus& job, const Pods& pods, const LogQuery& query);

}  // namespace train::k8s
