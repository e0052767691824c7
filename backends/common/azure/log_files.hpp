#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/backend/context.hpp"
#include "core/backend/logs.hpp"
#include "core/backend/status.hpp"

// Logs that a service keeps as files in Azure Storage.
namespace train::azure {

// Stands in for the replica of a log that belongs to none.
constexpr const char* kServiceLog = "service";

struct LogFile {
  std::string name;
  std::string replica;
  // Has a shared access signature, so it is read with no token.
  std::string url;
};

// Gives the files that exist so far. It is called for every read, because files appear and their URLs expire.
using ListLogFiles = std::function<std::vector<LogFile>()>;

// Follows files that grow. `context` must outlive the result.
std::unique_ptr<LogReader> read_log_files(Context& context, const LogQuery& query, ListLogFiles list_files);
// Reads only the end of each file, where a failure is told. Its first line may be a fragment.
std::unique_ptr<LogReader> read_log_file_ends(Context& context, ListLogFiles list_files);

// The replica that a number in a file's name stands for, or kServiceLog if there is no such replica.
// Parameter servers and the other replicas are numbered separately.
std::string replica_at(const JobStatus& job, bool is_parameter_server, std::int64_t position);

}  // namespace train::azure
