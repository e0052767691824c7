#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "backends/local/state/job_folder.hpp"
#include "backends/local/state/log_gaps.hpp"
#include "backends/local/supervisor/output_splitter.hpp"
#include "core/base/time.hpp"

namespace train::local {

// Appends to a job's log. A failed write is no error: the log keeps whole entries only, and the rest counts as a gap.
class LogWriter {
 public:
  // Without `with_events`, the log gets no LogEvent.
  explicit LogWriter(const JobFolder& folder, bool with_events = false);

  void write(const std::string& replica, Time time, std::vector<LinePart> parts);
  void note_start(const std::string& replica, Time time);
  void note_end(const std::string& replica, int exit_code);
  // Stores the count of lost lines, which `write` also tries to.
  void save_gaps() const;

 private:
  // What has become of a replica's unfinished long line.
  struct LongLine {
    // The log has its start, but not its end.
    bool is_open = false;
    // A part of it is lost, so the rest is dropped too: it may end early, but has no hole.
    bool is_dropped = false;
    // The log still needs an entry to end it, before that replica's next line.
    bool needs_end = false;
  };

  // False if the log still lacks the event for what `replica` has lost.
  bool note_gap(const std::string& replica);
  std::size_t append(std::string_view entries);
  bool remove_torn_entry();

  File log_;
  File gaps_file_;
  bool with_events_;
  LogGaps gaps_;
  // By replica, since its last gap event.
  std::map<std::string, std::int64_t> lost_bytes_;
  std::map<std::string, LongLine> long_lines_;
  // The bytes of an entry that only partly reached the end of the file.
  std::uint64_t torn_bytes_ = 0;
  int last_error_ = 0;
};

}  // namespace train::local
