#pragma once

#include <optional>
#include <string>

#include "core/backend/status.hpp"
#include "core/document/value.hpp"
#include "core/storage/uri.hpp"

// Reads a job as Resource Manager returns it.
namespace train::batch_ai {

// A job has no tags, so a variable holds train's metadata. The key there names the folder of its code and logs.
constexpr const char* kMetadataVariable = "TRAIN_MARKS";
constexpr const char* kHomeKey = "home";

// Stands in for the replica of the logs of the job's preparation.
constexpr const char* kSetupLog = "setup";

// Nothing for a job that train did not create. A stopped job shows as failed, and the replicas' states are not set.
std::optional<JobStatus> read_status(const Value& resource);
// Tells a job from an earlier or later one of the same name.
const std::string& read_instance(const Value& resource);

// Batch AI ends a stopped job as failed, so `cancel` leaves this file to tell the two apart.
// It holds the reason if train stopped the job as a failure, and else an empty line.
Uri stop_marker_of(const Value& resource);

// The replica that writes a file such as stdout.txt, stdout-1.txt, stderr-wk-0.txt or stdout-ps-0.txt.
std::string replica_of_log_file(const std::string& file_name, const JobStatus& job);

}  // namespace train::batch_ai
