#include "backends/local/log_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>
#include <utility>

#include "core/os/signals.hpp"

namespace train::local {
namespace {

constexpr std::string_view kContinuesMark = "+";

// Nothing for a line that is not an entry.
std::optional<LogLine> parse_entry(std::string_view entry) {
  const auto time_end = entry.find(' ');
  if (time_end == std::string_view::npos) return std::nullopt;
  const auto replica_start = time_end + 1;
  const auto replica_end = entry.find(' ', replica_start);
  if (replica_end == std::string_view::npos) return std::nullopt;

  auto time = entry.substr(0, time_end);
  const bool continues = time.ends_with(kContinuesMark);
  if (continues) time.remove_suffix(kContinuesMark.size());
  return LogLine{.replica = entry.substr(replica_start, replica_end - replica_start),
                 .time = parse_time(time),
                 .text = entry.substr(replica_end + 1),
                 .continues = continues};
}

class LogFileReader : public LogReader {
 public:
  explicit LogFileReader(std::shared_ptr<const File> file) : file_(std::move(file)) {}

  void read(LogSink& sink, bool last) override {
    // Up to the present end only, so that a job that writes without pause cannot hold the caller.
    const auto end = file_->size();
    if (end < offset_) offset_ = 0;  // someone has emptied it

    while (offset_ < end) {
      throw_if_interrupted();
      const auto entries = read_entries(last);
      if (entries.empty()) break;
      deliver(entries, sink);
    }
    if (last) end_open_lines(sink);
  }

 private:
  // Some whole entries. An unfinished one is never kept, since the supervisor takes it back if the disk is full.
  [[nodiscard]] std::string read_entries(bool with_unfinished) const {
    constexpr std::size_t kChunkSize = 64 * kKiB;
    // The supervisor writes no entry of this size.
    constexpr std::size_t kMaxSize = 16 * kMiB;

    for (auto size = kChunkSize;; size *= 4) {
      auto bytes = file_->read_at(offset_, size);
      const auto last_newline = bytes.rfind('\n');
      if (last_newline != std::string::npos) {
        bytes.resize(last_newline + 1);
        return bytes;
      }
      if (bytes.size() == kMaxSize) return bytes;
      if (bytes.size() < size) return with_unfinished ? bytes : "";
    }
  }

  void deliver(std::string_view entries, LogSink& sink) {
    while (!entries.empty()) {
      const auto entry = entries.substr(0, entries.find('\n'));
      const auto size = std::min(entry.size() + 1, entries.size());
      entries.remove_prefix(size);
      offset_ += size;

      const auto line = parse_entry(entry);
      if (!line) continue;
      note_whether_open(*line);
      sink.write(*line);
    }
  }

  void note_whether_open(const LogLine& line) {
    if (line.continues) {
      open_lines_.emplace(line.replica);
    } else if (!open_lines_.empty()) {
      open_lines_.erase(std::string(line.replica));
    }
  }

  // A killed supervisor or a full disk can leave a long line without its last part.
  void end_open_lines(LogSink& sink) {
    const auto replicas = std::exchange(open_lines_, {});
    for (const auto& replica : replicas) sink.write({.replica = replica});
  }

  std::shared_ptr<const File> file_;
  // Where the next entry starts.
  std::uint64_t offset_ = 0;
  // The replicas whose latest entry continues.
  std::set<std::string> open_lines_;
};

}  // namespace

std::string log_entry(const LogLine& line) {
  const auto time = format_precise_time(line.time.value_or(Time()));
  return fmt::format("{}{} {} {}\n", time, line.continues ? kContinuesMark : "", line.replica, line.text);
}

std::unique_ptr<LogReader> read_log_file(std::shared_ptr<const File> file) {
  return std::make_unique<LogFileReader>(std::move(file));
}

}  // namespace train::local
