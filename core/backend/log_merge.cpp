#include "core/backend/log_merge.hpp"

#include <algorithm>
#include <cstring>
#include <functional>
#include <queue>
#include <tuple>

namespace train {
namespace {

constexpr std::size_t kMergeBufferSize = 16'384;

// Comes before each line's text in the temporary file.
struct LineHeader {
  std::int64_t nanoseconds = 0;
  std::uint64_t text_size = 0;
  // Together as wide as the others, so that the header has no padding.
  std::uint32_t continues = 0;
  std::int32_t attempt = 0;
};

// A run's next line, of which only the header has been read.
struct NextLine {
  LineHeader header;
  std::size_t run_index = 0;

  bool operator>(const NextLine& other) const {
    return std::tie(header.nanoseconds, run_index) > std::tie(other.header.nanoseconds, other.run_index);
  }
};

}  // namespace

void LogMerger::write(const LogLine& line) {
  previews_.forget(line);
  const bool starts_run = runs_.empty() || runs_.back().replica != line.replica;
  if (starts_run) runs_.push_back({.replica = std::string(line.replica), .next_offset = total_size_});

  const auto time = line.time.value_or(Time());
  const LineHeader header{.nanoseconds = time.time_since_epoch().count(),
                          .text_size = line.text.size(),
                          .continues = line.continues ? 1U : 0U,
                          .attempt = line.attempt};
  pending_.append(reinterpret_cast<const char*>(&header), sizeof header);
  pending_.append(line.text);
  total_size_ += sizeof header + line.text.size();
  runs_.back().end_offset = total_size_;

  if (pending_.size() > kMergeBufferSize) write_pending();
}

void LogMerger::write_pending() {
  file_.write(pending_);
  pending_.clear();
}

std::string LogMerger::take(Run& run, std::size_t size) const {
  const auto buffered = run.buffer.size() - run.buffer_used;
  if (buffered < size) {
    const std::uint64_t wanted = std::max(size, kMergeBufferSize);
    const std::uint64_t left_in_run = run.end_offset - run.next_offset;
    run.buffer = file_.read_at(run.next_offset, std::min(wanted, left_in_run));
    run.buffer_used = 0;
  }

  auto bytes = run.buffer.substr(run.buffer_used, size);
  run.buffer_used += size;
  run.next_offset += size;
  // Or each replica would keep a buffer of the size of its longest line.
  if (size > kMergeBufferSize) {
    run.buffer.clear();
    run.buffer.shrink_to_fit();
    run.buffer_used = 0;
  }
  return bytes;
}

void LogMerger::drain(LogSink& sink) {
  write_pending();

  std::priority_queue<NextLine, std::vector<NextLine>, std::greater<>> earliest_first;
  const auto queue_next_line = [&](std::size_t run_index) {
    auto& run = runs_[run_index];
    if (run.next_offset == run.end_offset) return;
    const auto bytes = take(run, sizeof(LineHeader));
    NextLine line{.run_index = run_index};
    std::memcpy(&line.header, bytes.data(), sizeof(LineHeader));
    earliest_first.push(line);
  };
  for (std::size_t run_index = 0; run_index < runs_.size(); ++run_index) queue_next_line(run_index);

  while (!earliest_first.empty()) {
    const auto line = earliest_first.top();
    earliest_first.pop();

    auto& run = runs_[line.run_index];
    const auto text = take(run, line.header.text_size);
    const Time time{std::chrono::nanoseconds(line.header.nanoseconds)};
    sink.write({.replica = run.replica,
                .time = time,
                .text = text,
                .continues = line.header.continues != 0,
                .attempt = line.header.attempt});
    queue_next_line(line.run_index);
  }
  previews_.replay(sink);
}

}  // namespace train
