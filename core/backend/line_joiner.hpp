#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "core/backend/logs.hpp"
#include "core/base/lines.hpp"

namespace train {

// Removes the soft breaks of log_format.hpp, and so gives the program's own lines again. A joined line has the time of
// its last piece. One that grows very long is passed on in parts, as by LineSplitter.
//
// Each call names the sink, since a reader's sink may differ from one read to the next.
class LineJoiner {
 public:
  void write(const LogLine& piece, LogSink& sink);
  // Previews each unfinished line that has grown since the last call.
  void preview_unfinished(LogSink& sink);
  // Previews the replica's unfinished line, followed by `more`, which a reader has and has not written yet.
  void preview_with(std::string_view replica, std::string_view more, LogSink& sink) const;
  // Ends each unfinished line where it is.
  void finish(LogSink& sink);

 private:
  struct OpenLine {
    // What has not been passed on.
    std::string text;
    std::optional<Time> time;
    int attempt = 0;
    bool has_grown = false;
  };

  void pass_on_part(std::string_view replica, OpenLine& line, bool is_cut_safely, LogSink& sink);

  // By replica.
  std::map<std::string, OpenLine, std::less<>> open_lines_;
};

// Sends what is written to it through a LineJoiner, to `target`. Both must outlive this.
class JoiningSink : public LogSink {
 public:
  JoiningSink(LineJoiner& joiner, LogSink& target) : joiner_(joiner), target_(target) {}

  void write(const LogLine& line) override { joiner_.write(line, target_); }
  void preview(const LogLine& line) override { target_.preview(line); }
  void flush() override { target_.flush(); }

 private:
  LineJoiner& joiner_;
  LogSink& target_;
};

// Whether a service's line is only a piece of the program's.
bool ends_in_soft_break(std::string_view text);

// Previews as much of an unfinished line as cannot be the start of a secret.
void preview_safely(LogLine line, LogSink& sink);

}  // namespace train
