#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>

#include "cli/output/terminal.hpp"
#include "cli/output/unfinished_lines.hpp"
#include "core/backend/logs.hpp"
#include "core/os/files.hpp"

namespace train::cli {

// Prints a job's log lines, with their secrets hidden and without train's records of metrics.
class LogPrinter : public LogSink {
 public:
  struct Style {
    Stream stream = Stream::out;
    // Whether each line starts with its replica's name.
    bool prefix = true;
    bool timestamps = false;
    // If it is set, this gives the start of each line, in place of those two.
    std::function<std::string(const LogLine& line)> columns;
  };

  // `terminal` and `clock` must outlive this.
  LogPrinter(Terminal& terminal, const Clock& clock, Style style);

  void write(const LogLine& line) override;
  void preview(const LogLine& line) override;
  void flush() override;
  // No more lines will come. Those that are unfinished stay as they are now.
  void finish();

 private:
  struct HeldParts {
    File file;
    // The file may hold more, from a write that failed half-way.
    std::uint64_t size = 0;
  };

  [[nodiscard]] std::string prefix_of(std::string_view replica) const;
  [[nodiscard]] std::string start_of(const LogLine& line) const;
  void announce_attempt(const LogLine& line);
  void write_shown(const LogLine& line);
  void write_ordinary(const LogLine& line, const std::string& redacted);
  bool try_to_hold_part(const LogLine& line, const std::string& text);
  void print_held_parts(const HeldParts& parts);
  void write_pending();

  Terminal& terminal_;
  Style style_;
  bool on_terminal_;
  std::string pending_;
  // By replica: the start of a very long line. It waits in a file for its end, so that no other line gets into it.
  std::map<std::string, HeldParts, std::less<>> held_parts_;
  // By replica: the start of a line, after which a record of metrics came.
  std::map<std::string, std::string, std::less<>> interrupted_lines_;
  // The replicas that are in the middle of such a record.
  std::set<std::string, std::less<>> in_record_;
  bool has_cut_a_line_ = false;
  UnfinishedLines unfinished_;
  // By replica: the latest attempt that a line was of.
  std::map<std::string, int, std::less<>> attempts_;
};

// Keeps a program's colours and progress bars, and spells out every other sequence that would control the terminal.
std::string with_colours_only(std::string_view text);

}  // namespace train::cli
