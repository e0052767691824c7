#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/backend/logs.hpp"
#include "core/os/files.hpp"

namespace train {

// Takes one replica's lines after another's, and gives them back interleaved by time.
// They wait in a temporary file, so memory does not grow with the logs.
class LogMerger : public LogSink {
 public:
  void write(const LogLine& line) override;
  void drain(LogSink& sink);

 private:
  struct Run {
    std::string replica;
    std::uint64_t next = 0;
    std::uint64_t end = 0;
    std::string buffer;
    std::size_t consumed = 0;
  };

  void spill();
  std::string take(Run& run, std::size_t size) const;

  File file_ = File::temporary();
  std::string unwritten_;
  std::uint64_t size_ = 0;
  std::vector<Run> runs_;
};

}  // namespace train
