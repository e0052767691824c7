#include "backends/common/log_merge.hpp"

#include <algorithm>
#include <cstring>
#include <queue>
#include <tuple>
#include <utility>

namespace train {
namespace {

constexpr std::size_t kBufferSize = 16'384;

struct Header {
  std::int64_t nanoseconds = 0;
  std::uint64_t size = 0;
};

}  // namespace

void LogMerger::write(const LogLine& line) {
  if (runs_.empty() || runs_.back().replica != line.replica) runs_.push_back({std::string(line.replica), size_});
  const Header header{line.time.value_or(Time()).time_since_epoch().count(), line.text.size()};
  unwritten_.append(reinterpret_cast<const char*>(&header), sizeof header).append(line.text);
  runs_.back().end = size_ += sizeof header + line.text.size();
  if (unwritten_.size() > kBufferSize) spill();
}

void LogMerger::spill() {
  file_.write(unwritten_);
  unwritten_.clear();
}

std::string LogMerger::take(Run& run, std::size_t size) const {
  if (run.buffer.size() - run.consumed < size) {
    run.buffer = file_.read_at(run.next, std::min<std::uint64_t>(std::max(size, kBufferSize), run.end - run.next));
    run.consumed = 0;
  }
  run.next += size;
  return run.buffer.substr(std::exchange(run.consumed, run.consumed + size), size);
}

void LogMerger::drain(LogSink& sink) {
  spill();
  // The time of a run's next line, the run, and the line's size.
  using Head = std::tuple<std::int64_t, std::size_t, std::size_t>;
  std::priority_queue<Head, std::vector<Head>, std::greater<>> heads;
  const auto advance = [&](std::size_t index) {
    if (runs_[index].next == runs_[index].end) return;
    Header header;
    std::memcpy(&header, take(runs_[index], sizeof header).data(), sizeof header);
    heads.emplace(header.nanoseconds, index, header.size);
  };
  for (std::size_t index = 0; index < runs_.size(); ++index) advance(index);
  while (!heads.empty()) {
    const auto [nanoseconds, index, size] = heads.top();
    heads.pop();
    sink.write({runs_[index].replica, Time(std::chrono::nanoseconds(nanoseconds)), take(runs_[index], size)});
    advance(index);
  }
}

}  // namespace train
