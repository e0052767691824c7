#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "core/backend/logs.hpp"
#include "core/os/files.hpp"

// A job's log holds the output of all its replicas, one entry to a line: "TIME REPLICA TEXT", with an RFC 3339 time.
// A very long line takes several entries, and each but the last has a "+" after its time.
namespace train::local {

// In the place of a replica, for the supervisor's own lines.
inline constexpr std::string_view kSupervisorName = "train";

// With its newline. `line` must have a time.
std::string log_entry(const LogLine& line);
// Nothing for a line of the file that is not such an entry.
std::optional<LogLine> parse_log_entry(std::string_view entry);

// The supervisor's last line of an attempt that is followed by another.
std::string restart_message(const std::string& reason, int restart, int max_restarts);

// What a kept log needs besides the output, so only a job that keeps its logs has these. Each is a line
// "KIND:REPLICA:VALUE", which every reader of entries skips, since it has no space.
struct LogEvent {
  // The value is the time in seconds since 1970, the number of bytes that were lost, or the exit code.
  enum class Kind : std::uint8_t { start, gap, end };

  Kind kind = Kind::start;
  std::string replica;
  std::int64_t value = 0;
};

// With its newline.
std::string format_log_event(const LogEvent& event);
std::optional<LogEvent> parse_log_event(std::string_view entry);

// Reads the lines of a log that may still be growing.
class LogEntryReader {
 public:
  explicit LogEntryReader(std::shared_ptr<const File> file) : file_(std::move(file)) {}

  // Passes on the next ones, without their newline, until it has reached or passed the offset `end`.
  void read(std::uint64_t end, bool with_unfinished, const std::function<void(std::string_view entry)>& visit);

  [[nodiscard]] std::uint64_t offset() const { return offset_; }
  [[nodiscard]] std::uint64_t file_size() const { return file_->size(); }

 private:
  [[nodiscard]] std::string read_entries(bool with_unfinished) const;

  std::shared_ptr<const File> file_;
  // Where the next entry starts.
  std::uint64_t offset_ = 0;
};

// Reads from the start, and keeps up with a file that is still growing. `attempt` is that of a LogQuery.
std::unique_ptr<LogReader> read_log_file(std::shared_ptr<const File> file, std::optional<int> attempt = {});

}  // namespace train::local
