#pragma once

#include "core/backend/logs.hpp"
#include "core/backend/status.hpp"
#include "core/http/client.hpp"

namespace train::vertex {

// The replica behind a task name such as workerpool1-0, or "service".
std::string replica_of_task(const JobStatus& job, const std::string& task);

// From Cloud Logging, each entry once, however late it arrives.
std::unique_ptr<LogReader> read_logs(HttpClient& http, Authorizer& login, const std::string& project,
                                     const JobStatus& job, const LogQuery& query);

}  // namespace train::vertex
