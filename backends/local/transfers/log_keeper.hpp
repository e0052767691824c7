#pragma once

#include <functional>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "backends/local/state/log_file.hpp"
#include "backends/local/transfers/helper_process.hpp"
#include "backends/local/transfers/transfers.hpp"

namespace train::local {

// Copies a job's log to its job dir, as one kept log (core/launcher/log_format.hpp) for each replica and attempt.
// While the store is away, the job's own log is the buffer.
class LogKeeper {
 public:
  // `folder` is Transfers::kept_logs. `store` must outlive this.
  LogKeeper(std::shared_ptr<const File> log, Store& store, Uri folder);

  // Stores what the log has now, and calls `on_progress` after each step. After an error it can be called again.
  void catch_up(const std::function<void()>& on_progress);

 private:
  struct KeptLog {
    Uri folder;
    // The last file, which is stored again as it grows.
    int file_number = 1;
    std::string text;
    bool is_stored = false;
    bool has_ended = false;
    // Of the latest time note.
    std::optional<Seconds> time;

    void add_note(std::string_view word, std::int64_t value);
  };

  struct ReplicaLogs {
    int attempts = 0;
    // Null between attempts.
    KeptLog* current = nullptr;
  };

  void add_entry(std::string_view entry);
  void add_line(const LogLine& line);
  void add_event(const LogEvent& event);
  void start_attempt(const std::string& replica, Seconds time);
  void store_logs();

  LogEntryReader entries_;
  Store& store_;
  Uri folder_;
  // Those that may still grow, or are not stored yet.
  std::list<KeptLog> logs_;
  std::map<std::string, ReplicaLogs, std::less<>> replicas_;
};

// The work of the helper that keeps the logs. It answers `finish` with `progress`, and then `done` or `failed`. If the
// store is away then, it goes on trying after the job has ended.
void keep_logs(const HelperContext& helper, std::shared_ptr<const File> log, const Uri& folder,
               const Transfers& transfers);

}  // namespace train::local
