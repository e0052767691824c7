#include "backends/common/kubernetes/logs/log_cursor.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include "backends/common/kubernetes/logs/rotation.hpp"
#include "backends/common/kubernetes/render/start_line.hpp"

namespace train::k8s {
namespace {

// Lines from stdout and stderr can be stored slightly out of order, so both ways of resuming start a little early.
constexpr Seconds kOverlapTime{1};
constexpr std::size_t kOverlapLines = 20;

// About 67 million. Nodes rotate their logs long before that.
constexpr std::int64_t kMoreLinesThanAnyLog = std::int64_t{1} << 26U;

// Far less than the first part of a very long line, whose length varies.
constexpr std::size_t kBytesToRecognise = 256;
constexpr std::size_t kTimestampSize = std::string_view("2026-01-31T13:30:00.123456789Z ").size();

// A binary search for the shortest tail of a log that starts before `time`, or else is the whole log.
std::int64_t shortest_tail_before(Time time, const LogCursor::TailProbe& probe) {
  std::int64_t too_short = 0;
  std::int64_t long_enough = kMoreLinesThanAnyLog;
  while (long_enough - too_short > 1) {
    const auto length = (too_short + long_enough) / 2;
    const auto start_of_tail = probe(length);
    const bool reaches_back = !start_of_tail || *start_of_tail < time;
    if (reaches_back) {
      long_enough = length;
    } else {
      too_short = length;
    }
  }
  return long_enough;
}

// The kubelet answers 200 before it opens the log, and so writes an error where the log would be.
bool is_kubelet_error(std::string_view line) {
  return line.starts_with("unable to retrieve container logs") || line.starts_with("failed to ");
}

// A line is an RFC 3339 time, a space and the text. Removes the first two, if they are there.
std::optional<Time> take_timestamp(std::string_view& line) {
  const auto space = line.find(' ');
  const auto time = parse_time(line.substr(0, space));
  if (time) line.remove_prefix(space == std::string_view::npos ? line.size() : space + 1);
  return time;
}

}  // namespace

LogCursor::LogCursor(std::string replica, const LogQuery& query, const Clock& clock, Reporter& reporter, int attempt)
    : replica_(std::move(replica)),
      attempt_(attempt),
      clock_(clock),
      reporter_(reporter),
      tail_(query.tail),
      since_(query.since) {}

StringMap LogCursor::begin_request(const std::string& container, bool follow) {
  if (requests_ > 0) settle_tail();
  ++requests_;
  requested_at_ = clock_.now();
  if (follow && !followed_from_) followed_from_ = requested_at_;

  // If the last reply broke off in the middle of a line, the whole line comes again.
  splitter_.discard();
  line_.reset();
  last_time_in_reply_.reset();
  reply_bytes_ = 0;
  is_far_behind_ = false;
  has_reply_ended_ = false;
  is_reply_unwanted_ = false;
  may_be_cut_short_ = false;
  node_error_.clear();
  rest_of_split_line_.clear();
  expect_repeats();

  StringMap query{{"container", container}, {"timestamps", "true"}};
  if (follow) query["follow"] = "true";

  if (recent_.empty()) {
    // Start where the user asked.
    if (since_) query["sinceTime"] = format_time(*since_);
    if (tail_) query["tailLines"] = std::to_string(*tail_);
  } else if (lines_left_) {
    query["tailLines"] = std::to_string(*lines_left_ + std::ssize(recent_));
  } else {
    query["sinceTime"] = format_time(recent_.back().time - kOverlapTime);
  }
  return query;
}

// Asking for a tail again would skip what has been written since it was first asked for.
void LogCursor::settle_tail() {
  if (!tail_ || !followed_from_ || !recent_.empty()) return;

  const bool log_was_empty = has_reply_ended_ && reply_bytes_ == 0;
  if (*tail_ == 0 || is_reply_unwanted_) {
    since_ = std::max(since_, followed_from_);
    tail_.reset();
  } else if (log_was_empty) {
    tail_.reset();
  }
}

void LogCursor::expect_repeats() {
  repeats_left_ = recent_.empty() ? 0 : static_cast<std::size_t>(std::ranges::count(recent_, recent_.back()));
}

void LogCursor::feed(std::string_view bytes, LogSink& sink) {
  reply_bytes_ += bytes.size();
  bytes_arrived_at_ = clock_.now();
  splitter_.feed(bytes, [&](std::string_view text, bool continues) { take_part(text, continues, sink); });
}

void LogCursor::end_reply() {
  has_reply_ended_ = true;
  bool ends_in_mid_line = false;
  splitter_.finish([&](std::string_view text, bool /*continues*/) {
    ends_in_mid_line = true;
    keep_split_line(text);
  });

  const bool ends_among_repeats = repeats_left_ > 0 && reply_bytes_ > 0;
  may_be_cut_short_ = (ends_in_mid_line || ends_among_repeats) && reply_bytes_ != last_whole_reply_bytes_;
  last_whole_reply_bytes_ = reply_bytes_;
}

void LogCursor::keep_split_line(std::string_view text) {
  if (line_) {
    if (!line_->is_wanted || text.size() < line_->bytes_to_skip) return;
    split_line_ = SplitLine{.time = line_->time, .text = std::string(text.substr(line_->bytes_to_skip))};
    return;
  }

  const auto time = take_timestamp(text);
  if (!time) {
    if (is_kubelet_error(text)) node_error_ = text;
    return;
  }
  const bool is_repeat = repeats_left_ > 0 && *time <= progress_.newest_time;
  if (is_repeat || is_reply_unwanted_ || time < since_) return;

  // A new file that so far holds only the rest of a split line is read again, or ends the log.
  if (comes_after_split_line(*time)) {
    rest_of_split_line_ = text;
  } else {
    split_line_ = SplitLine{.time = *time, .text = std::string(text)};
  }
}

void LogCursor::finish(LogSink& sink) {
  const auto rest = split_line_ ? split_line_->text + rest_of_split_line_ : "";
  const auto time = split_line_ ? split_line_->time : progress_.newest_time;
  if (rest.empty() && !open_line_bytes_) return;

  split_line_.reset();
  if (!open_line_bytes_) record_line({.time = time});
  deliver(time, rest, /*continues=*/false, sink);
}

void LogCursor::finish_at_end_of_log(LogSink& sink) {
  const auto last_time = split_line_ ? split_line_->time : progress_.newest_time;
  const bool lost_split_line = split_line_ && (reply_bytes_ == 0 || !rest_of_split_line_.empty());
  finish(sink);
  if (repeats_left_ == 0 && !lost_split_line) return;
  sink.flush();
  report_rotation(reporter_, replica_, last_time, std::nullopt);
}

void LogCursor::count_from_end(const TailProbe& probe) {
  // Before the first line there is no position to find, and no repeats either.
  if (lines_left_ || recent_.empty()) return;
  lines_left_ = shortest_tail_before(recent_.back().time, probe);
}

bool LogCursor::awaits(Time time) const {
  if (!recent_.empty()) return time > progress_.newest_time;
  if (tail_ == 0 && time < followed_from_) return false;
  return time >= since_;
}

std::optional<Time> LogCursor::take_suspect_jump() { return std::exchange(suspect_jump_, std::nullopt); }

void LogCursor::take_part(std::string_view text, bool continues, LogSink& sink) {
  auto line = line_ ? *line_ : begin_line(text, sink);
  const auto repeated = std::min(line.bytes_to_skip, text.size());
  text.remove_prefix(repeated);
  line.bytes_to_skip -= repeated;
  line_ = continues ? std::optional(line) : std::nullopt;

  const bool has_news = !text.empty() || !continues;
  if (line.is_wanted && has_news) deliver(line.time, text, continues, sink);
}

LogCursor::CurrentLine LogCursor::begin_line(std::string_view& text, LogSink& sink) {
  const auto own_time = take_timestamp(text);
  if (own_time) {
    last_time_in_reply_ = own_time;
  } else if (is_kubelet_error(text)) {
    node_error_ = text;
    return {};
  }

  // A node stores a long line in pieces, so a reply from a given time can start with the rest of an older line.
  if (!last_time_in_reply_ && (since_ || !recent_.empty())) return {};
  const auto time = last_time_in_reply_.value_or(requested_at_);
  // sinceTime is in whole seconds, so the reply can start earlier than was asked for.
  if (time < since_) return {};
  if (has_tail_moved_past(time)) is_reply_unwanted_ = true;
  if (is_reply_unwanted_) return {};

  const Mark mark{.time = time, .hash = std::hash<std::string_view>()(text.substr(0, kBytesToRecognise))};
  // A node that is told of two rotations at once opens the newest file twice.
  if (repeats_left_ == 0 && mark == line_after_jump_ && time < progress_.newest_time) expect_repeats();

  // A line that is newer than all before it is no repeat.
  if (repeats_left_ > 0 && time <= progress_.newest_time) return skip_repeat(mark);
  if (repeats_left_ > 0 || comes_after_split_line(time)) {
    cross_rotation(time, sink);
  } else {
    split_line_.reset();
  }

  record_line(mark);
  const bool is_start_line = !has_seen_start_line_ && text == kStartLine;
  if (is_start_line) has_seen_start_line_ = true;
  return {.time = time, .is_wanted = !is_start_line};
}

LogCursor::CurrentLine LogCursor::skip_repeat(const Mark& mark) {
  if (mark != recent_.back()) return {};
  --repeats_left_;
  if (repeats_left_ > 0) return {};

  // The file is still there, so whatever followed this line comes again.
  split_line_.reset();
  if (!open_line_bytes_) return {};
  return {.time = mark.time, .is_wanted = true, .bytes_to_skip = *open_line_bytes_};
}

bool LogCursor::has_tail_moved_past(Time time) const {
  return tail_ && recent_.empty() && requests_ > 1 && followed_from_ && time > *followed_from_;
}

// The split line would come again first, if its file were still there. Only a tail may leave it out.
bool LogCursor::comes_after_split_line(Time time) const {
  const bool asks_for_tail = tail_ && recent_.empty();
  return split_line_ && split_line_->time < time && !asks_for_tail;
}

void LogCursor::cross_rotation(Time next_time, LogSink& sink) {
  repeats_left_ = 0;
  lines_left_.reset();
  const auto last_time = split_line_ && recent_.empty() ? split_line_->time : progress_.newest_time;

  // After a longer time, the rest of the line may have been in a file between the two.
  const bool is_rest_of_line = split_line_ && next_time - split_line_->time < kRotationInterval;
  if (split_line_ && split_line_->time == next_time && !open_line_bytes_) {
    // It is this very line, which the last reply had only the start of.
    split_line_.reset();
  } else if (!is_rest_of_line) {
    finish(sink);
  }
  if (open_line_bytes_) open_line_bytes_ = 0;

  sink.flush();
  report_rotation(reporter_, replica_, last_time, next_time);
}

void LogCursor::record_line(const Mark& mark) {
  if (is_far_behind_ && mark.time - progress_.newest_time >= kRotationInterval) {
    if (!suspect_jump_) suspect_jump_ = progress_.newest_time;
    line_after_jump_ = mark;
  }
  is_far_behind_ = bytes_arrived_at_ - std::max(requested_at_, mark.time) >= kRotationInterval;

  if (progress_.lines == 0) progress_.first_time = mark.time;
  ++progress_.lines;
  progress_.bytes += kTimestampSize;
  progress_.newest_time = std::max(progress_.newest_time, mark.time);

  recent_.push_back(mark);
  while (recent_.size() > kOverlapLines && recent_.front().time != mark.time) recent_.pop_front();
  if (lines_left_ && *lines_left_ > 0) --*lines_left_;
}

void LogCursor::deliver(Time time, std::string_view text, bool continues, LogSink& sink) {
  progress_.bytes += text.size();
  open_line_bytes_ = continues ? std::optional(open_line_bytes_.value_or(0) + text.size()) : std::nullopt;

  // In one part, because a secret may span the two.
  std::string joined;
  if (split_line_) {
    joined = split_line_->text + std::string(text);
    text = joined;
    split_line_.reset();
  }
  joiner_.write({.replica = replica_, .time = time, .text = text, .continues = continues, .attempt = attempt_}, sink);
}

}  // namespace train::k8s
