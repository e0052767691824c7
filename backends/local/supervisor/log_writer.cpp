#include "backends/local/supervisor/log_writer.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <span>

#include "backends/local/state/log_file.hpp"

namespace train::local {
namespace {

// Including one that they only start.
std::int64_t count_lines(std::span<const LinePart> parts) {
  if (parts.empty()) return 0;
  return 1 + std::ranges::count(parts.first(parts.size() - 1), false, &LinePart::continues);
}

std::int64_t count_bytes(std::span<const LinePart> parts) {
  std::int64_t bytes = 0;
  for (const auto& part : parts) bytes += std::ssize(part.text) + (part.continues ? 0 : 1);
  return bytes;
}

}  // namespace

LogWriter::LogWriter(const JobFolder& folder, bool with_events)
    : log_(File::open_with(folder.log(), O_WRONLY | O_APPEND)),
      gaps_file_(File::open_with(folder.log_gaps(), O_WRONLY)),
      with_events_(with_events) {}

void LogWriter::write(const std::string& replica, Time time, std::vector<LinePart> parts) {
  auto& long_line = long_lines_[replica];
  while (long_line.is_dropped && !parts.empty()) {
    long_line.is_dropped = parts.front().continues;
    lost_bytes_[replica] += count_bytes(std::span(parts).first(1));
    parts.erase(parts.begin());
  }
  if (parts.empty()) return;

  if (long_line.needs_end && append(log_entry({.replica = replica, .time = time})) == 1) long_line = {};

  std::string entries;
  for (const auto& part : parts) {
    entries += log_entry({.replica = replica, .time = time, .text = part.text, .continues = part.continues});
  }
  const auto stored = long_line.needs_end || !note_gap(replica) ? 0 : append(entries);
  if (stored > 0) long_line.is_open = parts[stored - 1].continues;
  if (stored == parts.size()) return;

  long_line.is_dropped = parts.back().continues;
  long_line.needs_end = long_line.is_open;
  gaps_[replica].lines += count_lines(std::span(parts).subspan(stored));
  gaps_[replica].error_number = last_error_;
  lost_bytes_[replica] += count_bytes(std::span(parts).subspan(stored));
  save_gaps();
}

void LogWriter::note_start(const std::string& replica, Time time) {
  if (!with_events_) return;
  const auto seconds = std::chrono::floor<Seconds>(time.time_since_epoch());
  append(format_log_event({.kind = LogEvent::Kind::start, .replica = replica, .value = seconds.count()}));
}

void LogWriter::note_end(const std::string& replica, int exit_code) {
  // A kept log with an end and no gap would pass for whole.
  if (!with_events_ || !note_gap(replica)) return;
  append(format_log_event({.kind = LogEvent::Kind::end, .replica = replica, .value = exit_code}));
}

bool LogWriter::note_gap(const std::string& replica) {
  auto& bytes = lost_bytes_[replica];
  if (!with_events_ || bytes == 0) return true;
  if (append(format_log_event({.kind = LogEvent::Kind::gap, .replica = replica, .value = bytes})) == 0) return false;
  bytes = 0;
  return true;
}

void LogWriter::save_gaps() const {
  if (gaps_.empty()) return;
  try {
    write_log_gaps(gaps_file_, gaps_);
  } catch (const Error&) {
    return;  // the next call writes all of the counts
  }
}

// Returns how many of the entries are now in the log.
std::size_t LogWriter::append(std::string_view entries) {
  if (!remove_torn_entry()) return 0;

  std::size_t written = 0;
  while (written < entries.size()) {
    const auto count = ::write(log_.descriptor(), entries.data() + written, entries.size() - written);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) {
      last_error_ = errno;
      break;
    }
    written += static_cast<std::size_t>(count);
  }

  // Whole entries stay, since a reader may already have shown them.
  const auto in_file = entries.substr(0, written);
  const auto last_newline = in_file.rfind('\n');
  torn_bytes_ = last_newline == std::string_view::npos ? written : written - last_newline - 1;
  remove_torn_entry();
  return static_cast<std::size_t>(std::ranges::count(in_file, '\n'));
}

// False if it is still there.
bool LogWriter::remove_torn_entry() {
  if (torn_bytes_ == 0) return true;
  const auto end = lseek(log_.descriptor(), 0, SEEK_END);
  const auto whole_size = std::max<off_t>(0, end - static_cast<off_t>(torn_bytes_));
  if (end < 0 || ftruncate(log_.descriptor(), whole_size) != 0) return false;
  torn_bytes_ = 0;
  return true;
}

}  // namespace train::local
