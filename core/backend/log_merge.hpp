#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/backend/held_previews.hpp"
#include "core/backend/logs.hpp"
#include "core/os/files.hpp"

namespace train {

// Takes one replica's lines after another's, and gives them back interleaved by time.
// It is an external merge sort: the lines wait in a temporary file, so memory does not grow with the logs.
class LogMerger : public LogSink {
 public:
  void write(const LogLine& line) override;
  void preview(const LogLine& line) override { previews_.hold(line); }
  // Delivers all the lines. Those with equal times keep the order in which they were written.
  void drain(LogSink& sink);

 private:
  // Consecutive lines of one replica, which are already in order.
  struct Run {
    std::string replica;
    // The part of the file that has not been delivered yet.
    std::uint64_t next_offset = 0;
    std::uint64_t end_offset = 0;
    // What has been read ahead, and how much of that has been used.
    std::string buffer;
    std::size_t buffer_used = 0;
  };

  void write_pending();
  // The run's next `size` bytes.
  std::string take(Run& run, std::size_t size) const;

  File file_ = File::temporary();
  // Bytes that are not in the file yet.
  std::string pending_;
  // Those included.
  std::uint64_t total_size_ = 0;
  std::vector<Run> runs_;
  HeldPreviews previews_;
};

}  // namespace train
