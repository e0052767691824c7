#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/base/time.hpp"

namespace train {

struct LogQuery {
  // Replicas such as worker-1, or whole roles; none for all.
  Strings replicas;
  // Of the lines written so far, only this many of each replica's last ones.
  std::optional<int> tail;
  std::optional<Time> since;
  // The user has asked to see each line's time.
  bool shows_times = false;
  // Only this run of each replica, counting from 1.
  std::optional<int> attempt;
  // The replicas whose earlier lines the caller has from a kept log. That the service has lost them is not reported.
  Strings kept_replicas;
  // What the user can do about lost lines. It follows the first warning of a gap.
  std::string gap_advice;

  [[nodiscard]] bool selects(std::string_view replica) const;
};

struct LogLine {
  std::string_view replica;
  // Nothing where the service keeps no times.
  std::optional<Time> time;
  std::string_view text;
  // This is a part of a very long line, whose rest comes in this replica's next writes. See LineSplitter.
  bool continues = false;
  // Which run of the replica wrote it, counting from 1. Zero where the service does not tell.
  int attempt = 0;
};

class LogSink {
 public:
  virtual ~LogSink() = default;
  virtual void write(const LogLine& line) = 0;
  // What there is so far of a line that has not ended, such as a progress bar, after any parts that were written.
  // It takes the place of the replica's last preview. The same text is written later, with the rest of the line.
  virtual void preview(const LogLine& /*line*/) {}
  // No more lines are ready for now.
  virtual void flush() {}
  // A watch could not read the log. If this returns, the watch goes on, and tries again unless the job has ended.
  virtual void read_failed(const Error& error, bool /*job_ended*/) { throw Error(error); }
};

// Reads a job's logs incrementally.
class LogReader {
 public:
  virtual ~LogReader() = default;
  // Delivers the complete lines that have arrived since the previous call. With `last`, also unfinished ones.
  virtual void read(LogSink& sink, bool last) = 0;
  // After a read that threw and will not be repeated, delivers the lines that it had kept back, as for a tail.
  virtual void release_held_lines(LogSink& /*sink*/) {}
  // False unless the service is sure to have every line of every attempt.
  virtual bool has_whole_log() { return true; }
};

// A single read. If it fails, the lines read until then are still delivered and flushed.
void read_once(LogReader& reader, LogSink& sink, bool last);

}  // namespace train
