#pragma once

#include <memory>

#include "backends/k8s/api.hpp"
#include "core/job/job_service.hpp"

namespace train::k8s {

// Follows a job's object, its pods and their logs from one thread.
std::unique_ptr<JobWatch> watch_job(Api& api, const Value& job, const LogQuery& query, LogSink* sink);

}  // namespace train::k8s
