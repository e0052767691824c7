#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/backend/held_previews.hpp"
#include "core/backend/logs.hpp"
#include "core/os/files.hpp"

namespace train {

// Keeps each replica's last lines. Very long ones wait in a temporary file.
class TailBuffer : public LogSink {
 public:
  explicit TailBuffer(int lines_per_replica) : lines_per_replica_(lines_per_replica) {}

  void write(const LogLine& line) override;
  void preview(const LogLine& line) override { previews_.hold(line); }
  // Delivers them in the order in which they came.
  void replay(LogSink& sink) const;
  // Whether it has as many lines of that replica as it keeps.
  [[nodiscard]] bool is_full(const std::string& replica) const;

 private:
  // Where a part of a line is in the file.
  struct StoredPart {
    std::uint64_t offset = 0;
    std::size_t size = 0;
  };

  struct KeptLine {
    std::size_t position = 0;
    std::optional<Time> time;
    int attempt = 0;
    // All its parts but the last.
    std::vector<StoredPart> parts;
    // Nothing until that has come.
    std::optional<std::string> last_part;
  };

  StoredPart store(std::string_view text);

  int lines_per_replica_;
  std::size_t lines_seen_ = 0;
  std::map<std::string, std::deque<KeptLine>> tails_;
  File parts_;
  HeldPreviews previews_;
};

}  // namespace train
