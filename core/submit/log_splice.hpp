#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/backend/log_merge.hpp"
#include "core/submit/kept_logs.hpp"

namespace train {

// Takes the service's log after the kept one has been delivered, and passes on only what the kept one lacks.
//
// The two have no positions in common, and a kept log's times are coarse. So the end of a kept attempt is found by its
// last lines: at the right count if the service has the attempt from its first line, and else at the right time. Where
// it is not found, lines near that time are repeated rather than lost.
class LogSplicer : public LogSink {
 public:
  // Both must outlive this.
  LogSplicer(LogSink& target, Reporter& reporter) : target_(target), reporter_(reporter) {}

  // Call it for each attempt that was read, in order.
  void add_kept(const std::string& replica, int number, KeptLines lines);

  void write(const LogLine& line) override;
  void preview(const LogLine& line) override;
  void flush() override { target_.flush(); }
  // The service has no more. Warns of each attempt whose end neither has, unless it may still be running.
  void finish(bool job_ended);

 private:
  struct Attempt {
    int number = 0;
    KeptLines kept;
    // The service's lines from here on are new.
    bool is_passed = false;
    bool service_has_end = false;
    // How many of the kept lines the service has given, once it has given the first.
    std::uint64_t count = 0;
    std::size_t hash = 0;
    Strings last;
    // Lines that are new unless the kept log's last ones come after them.
    std::unique_ptr<LogMerger> held;
    bool saw_kept_time = false;
  };

  struct Replica {
    std::vector<Attempt> attempts;
    std::size_t current = 0;
    // These are about a very long line, whose first part decides for all.
    bool is_in_long_line = false;
    LogSink* destination = nullptr;
  };

  Attempt* attempt_at(std::string_view name, Replica& replica, Time time);
  LogSink* destination_of(const LogLine& line, Attempt& attempt, Time time);
  void pass_unmatched(std::string_view replica, Attempt& attempt);
  void close(std::string_view replica, Attempt& attempt, bool has_ended);

  LogSink& target_;
  Reporter& reporter_;
  std::map<std::string, Replica, std::less<>> replicas_;
};

}  // namespace train
