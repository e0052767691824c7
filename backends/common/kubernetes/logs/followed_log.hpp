#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "backends/common/kubernetes/logs/container_log.hpp"
#include "backends/common/kubernetes/logs/log_cursor.hpp"
#include "backends/common/kubernetes/logs/log_stream.hpp"
#include "backends/common/kubernetes/logs/rotation.hpp"

namespace train::k8s {

// Follows the log of one run of one container, across connections that break or fall silent.
//
// A stream can end while its container runs on, as when a proxy times out. So the end of a stream proves nothing,
// unless the container had ended before the stream was opened. Each log therefore gets one such final read.
//
// A quiet stream is not simply replaced, because only an open one carries on across a rotation. A probe, which is a
// second and small request, asks whether there are lines that the stream has failed to bring.
class FollowedLog {
 public:
  // All that is passed by reference but `query` must outlive this. Lines arrive while `streams` is pumped.
  FollowedLog(Api& api, StreamGroup& streams, ContainerLog source, const LogQuery& query, LogSink& sink,
              Reporter& reporter);

  // Takes the run's latest state.
  void update(const ContainerLog& source, bool job_ended);
  // A new request would get the log of another run, or none.
  void mark_gone(const std::string& cause);
  // Opens and closes what is due. Returns whether the log has been read to its end, or given up.
  bool advance();
  // Stops reading, and warns if the log may have more.
  void give_up(const std::string& cause);

  [[nodiscard]] const ContainerLog& source() const { return source_; }

 private:
  // Gets a probe's reply with its body, or nothing if none came.
  using ProbeHandler = std::function<void(const std::optional<Response>& response)>;

  void receive(std::string_view bytes);
  void open_stream();
  void watch_stream();
  void close_stream();
  void finish_after_final_read(bool made_progress);
  [[nodiscard]] bool shows_end_of_container(Milliseconds age, bool made_progress) const;
  void handle_failure(const std::optional<Response>& response);
  void mark_complete();

  void start_probe(const std::string& path, const StringMap& query, ProbeHandler handler);
  void watch_probe();
  void probe_for_newer_lines();
  void probe_for_pod();
  void check_jump(Time last_before_jump);
  void check_start();

  Api& api_;
  StreamGroup& streams_;
  Context& context_;
  LogSink& sink_;
  Reporter& reporter_;
  ContainerLog source_;
  LogCursor cursor_;

  // A node also reports a container as terminated if its pod was deleted before it could start.
  bool has_run_ = false;
  // Its container or its job has ended, so there are no more lines to wait for.
  bool is_complete_ = false;
  // Empty while the log can be asked for.
  std::string why_gone_;
  // A stream ended because the container did, so a final read would only confirm the end.
  bool has_ended_with_container_ = false;
  // When a stream last ended with 200, having brought all there was.
  std::optional<Time> whole_until_;
  bool is_finished_ = false;

  std::optional<LogStream> stream_;
  bool follows_ = false;
  // Whether the log was complete when the stream was opened.
  bool is_final_read_ = false;
  std::uint64_t bytes_before_stream_ = 0;
  Milliseconds silence_before_probe_;
  // A probe has seen a line that the stream has not brought.
  bool owes_line_ = false;
  std::optional<Time> last_probed_time_;
  // The last stream fell silent. The next request does not follow, as a proxy may hold back only endless replies.
  bool must_catch_up_ = false;

  // Streams in a row that failed without bringing a new line.
  int failures_ = 0;
  Clock::Instant failing_since_;
  bool has_reported_failure_ = false;
  Deadline next_attempt_;

  std::optional<LogStream> probe_;
  std::string probe_body_;
  ProbeHandler on_probe_reply_;

  LogStart start_;
  // Set at the first line. The start is judged a little later, by the lines that have come until then.
  std::optional<Deadline> start_check_due_;
  bool has_checked_start_;
};

}  // namespace train::k8s
