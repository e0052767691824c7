#pragma once

#include "backends/common/kubernetes/client/api.hpp"
#include "backends/common/kubernetes/status/pods.hpp"
#include "core/backend/logs.hpp"
#include "core/backend/status.hpp"

namespace train::k8s {

// Delivers what the pods have logged so far, merged by time. PodLogFollower is for what they log from now on.
void read_pod_logs(Api& api, const JobStatus& job, const Pods& pods, const LogQuery& query, LogSink& sink);

}  // namespace train::k8s
