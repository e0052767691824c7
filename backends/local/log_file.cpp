#include "backends/local/log_file.hpp"

#include <fmt/format.h>

#include <array>
#include <cstdint>

#include "core/base/lines.hpp"
#include "core/os/files.hpp"
#include "core/os/signals.hpp"

namespace train::local {
namespace {

// Skips a line that is not an entry.
void deliver_entry(std::string_view entry, LogSink& sink) {
  const auto time_end = entry.find(' ');
  if (time_end == std::string_view::npos) return;
  const auto replica_start = time_end + 1;
  const auto replica_end = entry.find(' ', replica_start);
  if (replica_end == std::string_view::npos) return;

  sink.write({.replica = entry.substr(replica_start, replica_end - replica_start),
              .time = parse_time(entry.substr(0, time_end)),
              .text = entry.substr(replica_end + 1)});
}

class LogFileReader : public LogReader {
 public:
  explicit LogFileReader(const Path& path) : file_(File::open(path)) {}

  // The supervisor ends every entry with a newline, so an ended job leaves no unfinished one.
  void read(LogSink& sink, bool /*last*/) override {
    constexpr std::size_t kChunkSize = 65'536;
    std::array<char, kChunkSize> buffer;

    // Up to the present end only, so that a job that writes without pause cannot hold the caller.
    const auto end = file_.size();
    while (offset_ < end) {
      throw_if_interrupted();
      const auto count = file_.read_some(buffer.data(), buffer.size());
      if (count == 0) return;
      offset_ += count;
      lines_.feed({buffer.data(), count}, [&](std::string_view entry) { deliver_entry(entry, sink); });
    }
  }

 private:
  File file_;
  std::uint64_t offset_ = 0;
  LineSplitter lines_{SIZE_MAX};  // the supervisor has already limited their length
};

}  // namespace

std::string log_entry(Time time, std::string_view replica, std::string_view text) {
  return fmt::format("{} {} {}\n", format_precise_time(time), replica, text);
}

std::unique_ptr<LogReader> open_log_file(const Path& path) { return std::make_unique<LogFileReader>(path); }

}  // namespace train::local
