#pragma once

#include "backends/common/kubernetes/client/api.hpp"
#include "backends/common/kubernetes/logs/container_log.hpp"
#include "backends/common/kubernetes/status/pods.hpp"
#include "core/backend/logs.hpp"
#include "core/backend/status.hpp"

namespace train::k8s {

// Delivers what the pods have logged so far, merged by time, and warns of what is missing. If a log stays unreadable,
// it throws after the others have been delivered. PodLogFollower is for what the pods log from now on.
void read_pod_logs(Api& api, const JobStatus& job, const Pods& pods, const LogQuery& query, LogSink& sink);

// Delivers what one request gets of a container's last lines, and warns of nothing.
void read_last_lines(Api& api, const ContainerLog& log, int lines, LogSink& sink);

}  // namespace train::k8s
