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
  // Only this run of each replica, counting from 1.
  std::optional<int> attempt;

  [[nodiscard]] bool selects(std::string_view replica) const;
};

struct LogLine {
  std::string_view replica;
  // Nothing where the service keeps no times.
  std::optional<Time> time;
  std::string_view text;
  // This is a part of a very long line, whose rest comes in this replica's next writes. See LineSplitter.
  bool continues = false;
};

class LogSink {
 public:
  virtual ~LogSink() = default;
  virtual void write(const LogLine& line) = 0;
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
};

// A single read. If it fails, the lines read until then are still delivered and flushed.
void read_once(LogReader& reader, LogSink& sink, bool last);

}  // namespace train
