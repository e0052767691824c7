#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/backend/logs.hpp"
#include "core/base/reporter.hpp"
#include "core/storage/stores.hpp"

// The logs that replicas have kept in their job dir, in the form of core/launcher/log_format.hpp.
namespace train {

struct KeptAttempt {
  // From the root of the store.
  std::string folder;
  Time start_time;
  // By their numbers.
  std::map<std::int64_t, Entry> files;
};

// What one job of a name has kept.
struct KeptJob {
  std::string instance;
  // Of its first attempt.
  Time start_time;
  // By replica, the oldest first.
  std::map<std::string, std::vector<KeptAttempt>> attempts;
};

// The folder that holds the logs of all jobs of that name.
Uri kept_logs_folder(const Uri& job_dir, const std::string& job_name);
// The jobs in that folder, the newest first.
std::vector<KeptJob> list_kept_jobs(Store& store, const Uri& folder);

// What has been read of an attempt, by which the same lines can be recognised in the service's log.
struct KeptLines {
  Time start_time;
  std::uint64_t count = 0;
  // The sum of their hashes, which does not depend on their order.
  std::size_t hash = 0;
  std::string first;
  Time first_time;
  // The last few.
  Strings last;
  Time last_time;
  // What follows the last newline. It has not been delivered.
  std::string unfinished;
  // The log has its last note.
  bool has_end = false;
  // It has none of the attempt's lines from some point on, and that has been reported.
  bool was_given_up = false;
};

// KeptLines holds no more than this of a line.
constexpr std::size_t kKeptBytesToCompare = 200;

// Delivers an attempt's lines with the replica and the number of `origin`, and warns of the gaps between them.
KeptLines read_kept_attempt(Store& store, const KeptAttempt& attempt, const LogLine& origin, LogSink& sink,
                            Reporter& reporter);

}  // namespace train
