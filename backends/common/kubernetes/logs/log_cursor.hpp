#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "core/backend/line_joiner.hpp"
#include "core/backend/logs.hpp"
#include "core/base/clock.hpp"
#include "core/base/lines.hpp"
#include "core/base/reporter.hpp"

namespace train::k8s {

// What has been delivered of a log.
struct LogProgress {
  std::size_t lines = 0;
  // With each line's timestamp, so about as many as the node has stored.
  std::uint64_t bytes = 0;
  // Both are meaningless before the first line.
  Time first_time;
  Time newest_time;
};

// A position in one container's log. It delivers each line once, however many requests it takes to read the log.
//
// The API has no offset to resume from. A request can only ask for the lines since a whole second (sinceTime), or for
// the last so many (tailLines). So each new request starts a little early, and the cursor skips up to the last line
// that it delivered. If that line does not come again, the node has rotated the log and serves only the new file.
// Nothing tells what else the old file held, so the cursor reports a gap.
//
// https://kubernetes.io/docs/reference/kubernetes-api/workload-resources/pod-v1/#get-read-log-of-the-specified-pod
class LogCursor {
 public:
  // Gives the time of the first of a log's last `lines` lines, or nothing if there is none.
  using TailProbe = std::function<std::optional<Time>(std::int64_t lines)>;

  // `clock` and `reporter` must outlive this.
  LogCursor(std::string replica, const LogQuery& query, const Clock& clock, Reporter& reporter, int attempt = 0);

  // Call this before each request. Returns the request's query parameters.
  StringMap begin_request(const std::string& container, bool follow);
  // Takes the next piece of the reply, and delivers the new lines that it completes.
  void feed(std::string_view bytes, LogSink& sink);
  // Call this when a reply has ended with 200, rather than broken off.
  void end_reply();
  // No more requests will be made. Delivers a last line that has no newline, if a reply has ended with it.
  void finish(LogSink& sink);
  // The same, when the last reply held all that is left of the log.
  void finish_at_end_of_log(LogSink& sink);

  // A soft-broken line waits for its rest. These show what there is of it, and end it there.
  void preview_open_line(LogSink& sink) { joiner_.preview_unfinished(sink); }
  void end_open_line(LogSink& sink) { joiner_.finish(sink); }

  // Resumes from the end from now on. This is for a log with so many lines in two seconds that the connection always
  // breaks before the repeats are over. The log must not grow any more, or its end would move.
  void count_from_end(const TailProbe& probe);

  // These are about the current or the last reply.
  [[nodiscard]] bool has_received_bytes() const { return reply_bytes_ > 0; }
  // It has got past the lines that were delivered before.
  [[nodiscard]] bool has_caught_up() const { return repeats_left_ == 0 && !is_reply_unwanted_; }
  // It will deliver nothing, so the next request may as well be made now.
  [[nodiscard]] bool is_reply_unwanted() const { return is_reply_unwanted_; }
  // It ended with 200, but where a proxy may have cut it short. No longer so when a second reply is just as long.
  [[nodiscard]] bool may_be_cut_short() const { return may_be_cut_short_; }
  // What the kubelet wrote in place of the log, or empty.
  [[nodiscard]] const std::string& node_error() const { return node_error_; }

  // The last line delivered was so old that the node may have rotated the log twice meanwhile.
  [[nodiscard]] bool is_far_behind() const { return is_far_behind_; }

  // Whether a line of that time is wanted, and still to come.
  [[nodiscard]] bool awaits(Time time) const;
  // Where a stream that had fallen behind jumped ahead in time, as it does when it misses a whole file: the time of
  // the line before the jump. Each is returned once.
  std::optional<Time> take_suspect_jump();

  [[nodiscard]] const LogProgress& progress() const { return progress_; }
  [[nodiscard]] bool has_seen_start_line() const { return has_seen_start_line_; }
  // What limits the start of the log. A tail that has to be asked for again can turn into a time.
  [[nodiscard]] std::optional<int> tail() const { return tail_; }
  [[nodiscard]] std::optional<Time> since() const { return since_; }

 private:
  // Recognises a line. Neither its time nor its text is unique, and even both together may be repeated.
  struct Mark {
    Time time;
    std::size_t hash = 0;
    bool operator==(const Mark& other) const = default;
  };

  // The line that a reply is in the middle of.
  struct CurrentLine {
    Time time;
    bool is_wanted = false;
    // An earlier reply broke off after so much of it had been delivered.
    std::size_t bytes_to_skip = 0;
  };

  // The end of a reply that had no newline. If the log was rotated there, the new file starts with the rest.
  struct SplitLine {
    Time time;
    std::string text;
  };

  void settle_tail();
  void take_part(std::string_view text, bool continues, LogSink& sink);
  // Removes the timestamp from `text`.
  CurrentLine begin_line(std::string_view& text, LogSink& sink);
  CurrentLine skip_repeat(const Mark& mark);
  [[nodiscard]] bool has_tail_moved_past(Time time) const;
  [[nodiscard]] bool comes_after_split_line(Time time) const;
  void expect_repeats();
  void cross_rotation(Time next_time, LogSink& sink);
  void keep_split_line(std::string_view text);
  void record_line(const Mark& mark);
  void deliver(Time time, std::string_view text, bool continues, LogSink& sink);

  std::string replica_;
  int attempt_;
  const Clock& clock_;
  Reporter& reporter_;
  std::optional<int> tail_;
  std::optional<Time> since_;
  // When the first request to follow the log was made. Every line after that is wanted, whatever the tail.
  std::optional<Time> followed_from_;
  int requests_ = 0;

  LogProgress progress_;
  bool has_seen_start_line_ = false;
  // The last lines delivered. Those from stdout and stderr can be slightly out of order.
  std::deque<Mark> recent_;
  // At least as many lines as follow the last one delivered. Nothing while resuming by time.
  std::optional<std::int64_t> lines_left_;
  // How much has been delivered of the last line, if it is a very long one whose end is still to come.
  std::optional<std::size_t> open_line_bytes_;
  std::optional<SplitLine> split_line_;
  LineJoiner joiner_;

  std::optional<Time> suspect_jump_;
  std::optional<Mark> line_after_jump_;
  // The length of the last reply that ended with 200.
  std::uint64_t last_whole_reply_bytes_ = 0;

  // For the current request.
  LineSplitter splitter_;
  std::optional<CurrentLine> line_;
  std::optional<Time> last_time_in_reply_;
  // How many more times the last line delivered must come, before the new ones do.
  std::size_t repeats_left_ = 0;
  Time requested_at_;
  std::uint64_t reply_bytes_ = 0;
  Time bytes_arrived_at_;
  bool is_far_behind_ = false;
  bool has_reply_ended_ = false;
  bool is_reply_unwanted_ = false;
  bool may_be_cut_short_ = false;
  std::string node_error_;
  std::string rest_of_split_line_;
};

}  // namespace train::k8s
