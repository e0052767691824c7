#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/backend/status.hpp"
#include "core/document/value.hpp"

// Reads a job as Resource Manager returns it.
namespace train::azure_ml {

// The job's property that holds train's metadata, and the key there for the number of processes on each node.
constexpr const char* kMetadataProperty = "train";
constexpr const char* kProcessesKey = "processes";

// Nothing for a job that train did not create.
std::optional<JobStatus> read_status(const Value& resource);
// At least 1.
std::int64_t read_processes_per_node(const Value& resource);

// The replica that writes a file such as user_logs/std_log.txt, std_log_process_3.txt or std_log_ps_0.txt.
std::string replica_of_log_file(const std::string& file_name, const JobStatus& job, std::int64_t processes_per_node);

}  // namespace train::azure_ml
