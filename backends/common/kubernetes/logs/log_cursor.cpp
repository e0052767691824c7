#include "backends/common/kubernetes/logs/log_cursor.hpp"

#include <algorithm>
#include <utility>

namespace train::k8s {

LogCursor::LogCursor(std::string replica, const LogQuery& query)
    : replica_(std::move(replica)), tail_(query.tail), since_(query.since) {}

StringMap LogCursor::begin(const std::string& container, bool follow) {
  lines_.discard();
  StringMap query{{"container", container}, {"timestamps", "true"}};
  if (follow) query["follow"] = "true";
  if (lines_left_) {
    to_skip_ = last_count_;
    query["tailLines"] = std::to_string(*lines_left_ + static_cast<std::int64_t>(last_count_));
    return query;
  }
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

void LogCursor::count_from_end(const std::function<std::optional<Time>(std::int64_t)>& time_at) {
  if (lines_left_ || delivered_ == 0) return;
  // No node keeps so many lines.
  std::int64_t enough = std::int64_t{1} << 26U;
  const auto first = time_at(enough);
  const auto reaches_back = [&](const std::optional<Time>& time) { return !time || *time < last_ || time == first; };
  for (std::int64_t too_few = 0; enough - too_few > 1;) {
    const auto middle = (too_few + enough) / 2;
    (reaches_back(time_at(middle)) ? enough : too_few) = middle;
  }
  // Lines of stdout and stderr can be stored slightly out of order.
  constexpr std::int64_t kMargin = 20;
  lines_left_ = enough + kMargin;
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
    if (!lines_left_ || *time == last_) --to_skip_;
    return;
  }
  last_count_ = std::exchange(last_, *time) == *time ? last_count_ + 1 : 1;
  if (lines_left_ > 0) --*lines_left_;
  if (delivered_++ == 0 && tail_) since_ = time;
  newest_ = std::max(newest_, *time);
  ++recent_[std::chrono::floor<Seconds>(*time)];
  recent_.erase(recent_.begin(), recent_.lower_bound(std::chrono::floor<Seconds>(newest_) - Seconds(1)));
  sink.write({replica_, time, space == std::string_view::npos ? "" : line.substr(space + 1)});
}

}  // namespace train::k8s
