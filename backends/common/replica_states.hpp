#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "core/backend/logs.hpp"
#include "core/backend/status.hpp"

// For services that report only the state of a whole job, and nothing about its replicas.
namespace train {

// The launcher ends a failed replica's log with "train: ", these words and the exit code.
constexpr std::string_view kExitReport = "exited with code";

// Gives the replicas the states that follow from the job's.
void infer_replica_states(JobStatus& status);

// Finds the replicas of a failed job that left such a line, and makes them the job's reason.
// Logs that the service cannot deliver change nothing.
void find_failures_in_logs(JobStatus& status, const std::function<std::unique_ptr<LogReader>()>& open_logs);

}  // namespace train
