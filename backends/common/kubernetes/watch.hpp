#pragma once

#include <memory>

#include "backends/common/kubernetes/client/api.hpp"
#include "core/backend/job_service.hpp"

namespace train::k8s {

// Follows a job's object, its pods and their logs from one thread.
// `api` and `sink` must outlive the result. With a null `sink`, no logs are read.
std::unique_ptr<JobWatch> watch_job(Api& api, const Value& job, const LogQuery& query, LogSink* sink);

}  // namespace train::k8s
