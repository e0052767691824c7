#include "backends/k8s/log_cursor.hpp"

#include <algorithm>

namespace train::k8s {

LogCursor::LogCursor(std::string replica, const LogQuery& query)
    : replica_(std::move(replica)), tail_(query.tail), since_(query.since) {}

StringMap LogCursor::begin(const std::string& container, bool follow) {
  lines_.discard();
  StringMap query{{"container", container}, {"timestamps", "true"}};
  if (follow) query["follow"] = "true";
  to_skip_ = 0;
  for (const auto& [second, count] : recent_) to_skip_ += count;
  if (delivered_ > 0) {
    // A second early, because lines from stdout and stderr can be stored slightly out of order.
    query["sinceTime"] = format_time(newest_ - Seconds(1));
  } else {
    if (since_) query["sinceTime"] = format_time(*since_);
    if (tail_) query["tailLines"] = std::to_string(*tail_);
  }
  return query;
}

void LogCursor::feed(std::string_view bytes, LogSink& sink) {
  lines_.feed(bytes, [&](std::string_view line) { take(line, sink); });
}

void LogCursor::finish(LogSink& sink) {
  lines_.finish([&](std::string_view line) { take(line, sink); });
}

void LogCursor::take(std::string_view line, LogSink& sink) {
  const auto space = line.find(' ');
  const auto time = parse_time(line.substr(0, space));
  if (!time) {
    // The node's own complaint about a container that has gone, or the rest of a very long line.
    if (!line.starts_with("unable to retrieve container logs") && !line.starts_with("failed to ") && to_skip_ == 0)
      sink.write({replica_, newest_, line});
    return;
  }
  if (since_ && *time < *since_) return;
  // A newer line ends the repeats early when the log has been rotated meanwhile.
  if (*time > newest_) to_skip_ = 0;
  if (to_skip_ > 0) {
    --to_skip_;
    return;
  }
  if (delivered_++ == 0 && tail_) since_ = time;
  newest_ = std::max(newest_, *time);
  ++recent_[std::chrono::floor<Seconds>(*time)];
  recent_.erase(recent_.begin(), recent_.lower_bound(std::chrono::floor<Seconds>(newest_) - Seconds(1)));
  sink.write({replica_, time, space == std::string_view::npos ? "" : line.substr(space + 1)});
}

}  // namespace train::k8s
