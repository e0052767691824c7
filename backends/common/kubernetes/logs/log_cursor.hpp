#pragma once

#include <map>
#include <optional>
#include <string>

#include "core/backend/logs.hpp"
#include "core/base/lines.hpp"

namespace train::k8s {

// A place in one container's log. The API can resume only from a whole second, so it sends some lines
// again; this passes each on once.
class LogCursor {
 public:
  LogCursor(std::string replica, const LogQuery& query);

  // Starts a request, and gives its query.
  StringMap begin(const std::string& container, bool follow);
  void feed(std::string_view bytes, LogSink& sink);
  // After the log's true end: passes on a last line that has no newline.
  void finish(LogSink& sink);
  // For a log that has ended, when the lines that come again are more than a connection lasts for. From now on,
  // requests count lines from the end, which resumes exactly. `time_at` gives the time of the n-th line from the end.
  void count_from_end(const std::function<std::optional<Time>(std::int64_t lines)>& time_at);
  [[nodiscard]] std::size_t delivered() const { return delivered_; }

 private:
  void take(std::string_view line, LogSink& sink);

  std::string replica_;
  std::optional<int> tail_;
  // Lines before this were never asked for.
  std::optional<Time> since_;
  Time newest_;
  // How many lines were delivered in each of the last two seconds.
  std::map<Time, std::size_t> recent_;
  // The time of the last line, and how many lines in a row had it.
  Time last_;
  std::size_t last_count_ = 0;
  // At least as many as are left after the last line, once counting from the end.
  std::optional<std::int64_t> lines_left_;
  std::size_t to_skip_ = 0;
  std::size_t delivered_ = 0;
  LineSplitter lines_{std::size_t{8} << 20U};
};

}  // namespace train::k8s
