#include "backends/local/state/log_file.hpp"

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
constexpr std::string_view kRestartWords = "; restart ";

const Strings& log_event_names() {
  static const Strings kNames{"start", "gap", "end"};
  return kNames;
}

// The number of the restart that `line` announces.
std::optional<std::int64_t> announced_restart(const LogLine& line) {
  if (line.replica != kSupervisorName) return std::nullopt;
  const auto position = line.text.rfind(kRestartWords);
  if (position == std::string_view::npos) return std::nullopt;
  return to_integer(cut(line.text.substr(position + kRestartWords.size()), " of ").first);
}

class LogFileReader : public LogReader {
 public:
  LogFileReader(std::shared_ptr<const File> file, std::optional<int> attempt)
      : entries_(std::move(file)), wanted_attempt_(attempt) {}

  void read(LogSink& sink, bool last) override {
    // Up to the present end only, so that a job that writes without pause cannot hold the caller.
    entries_.read(entries_.file_size(), /*with_unfinished=*/last, [&](std::string_view entry) {
      const auto line = parse_log_entry(entry);
      if (line) deliver(*line, sink);
    });
    if (last) end_open_lines(sink);
  }

 private:
  void deliver(const LogLine& line, LogSink& sink) {
    const bool is_wanted = !wanted_attempt_ || *wanted_attempt_ == attempt_;
    if (const auto restart = announced_restart(line)) attempt_ = *restart + 1;
    if (!is_wanted) return;

    note_whether_open(line);
    sink.write(line);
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

  LogEntryReader entries_;
  std::optional<int> wanted_attempt_;
  // That of the next entry.
  std::int64_t attempt_ = 1;
  // The replicas whose latest entry continues.
  std::set<std::string> open_lines_;
};

}  // namespace

std::string log_entry(const LogLine& line) {
  const auto time = format_precise_time(line.time.value_or(Time()));
  return fmt::format("{}{} {} {}\n", time, line.continues ? kContinuesMark : "", line.replica, line.text);
}

std::optional<LogLine> parse_log_entry(std::string_view entry) {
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

std::string restart_message(const std::string& reason, int restart, int max_restarts) {
  return fmt::format("{}{}{} of {}", reason, kRestartWords, restart, max_restarts);
}

std::string format_log_event(const LogEvent& event) {
  const auto& kind = log_event_names().at(static_cast<std::size_t>(event.kind));
  return fmt::format("{}:{}:{}\n", kind, event.replica, event.value);
}

std::optional<LogEvent> parse_log_event(std::string_view entry) {
  const auto fields = split(entry, ":");
  if (fields.size() != 3) return std::nullopt;

  const auto& names = log_event_names();
  const auto name = std::ranges::find(names, fields[0]);
  const auto value = to_integer(fields[2]);
  if (name == names.end() || !value) return std::nullopt;
  return LogEvent{.kind = static_cast<LogEvent::Kind>(name - names.begin()), .replica = fields[1], .value = *value};
}

void LogEntryReader::read(std::uint64_t end, bool with_unfinished,
                          const std::function<void(std::string_view entry)>& visit) {
  if (file_size() < offset_) offset_ = 0;  // someone has emptied it

  while (offset_ < end) {
    throw_if_interrupted();
    const auto bytes = read_entries(with_unfinished);
    if (bytes.empty()) return;

    std::string_view entries = bytes;
    while (!entries.empty()) {
      const auto entry = entries.substr(0, entries.find('\n'));
      const auto size = std::min(entry.size() + 1, entries.size());
      entries.remove_prefix(size);
      offset_ += size;
      visit(entry);
    }
  }
}

// Some whole entries. An unfinished one is never kept, since the supervisor takes it back if the disk is full.
std::string LogEntryReader::read_entries(bool with_unfinished) const {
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

std::unique_ptr<LogReader> read_log_file(std::shared_ptr<const File> file, std::optional<int> attempt) {
  return std::make_unique<LogFileReader>(std::move(file), attempt);
}

}  // namespace train::local
