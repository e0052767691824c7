#include "backends/common/kubernetes/logs/followed_log.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "backends/common/kubernetes/logs/lost_logs.hpp"
#include "core/http/retry_after.hpp"
#include "core/http/url.hpp"
#include "core/submit/timers.hpp"

namespace train::k8s {
namespace {

// The silence after which a stream is probed. It doubles each time that the log is found to be quiet too.
constexpr Seconds kFirstProbeAfter{10};
constexpr Seconds kLongestProbeInterval{60};
// The silence after which a stream is dropped, when it is known to owe a line or its end.
constexpr Seconds kOverdueStreamTimeout{3};
// The same for a request that does not follow the log, and so has no reason to be silent.
constexpr Seconds kLogReadTimeout{20};

// For how long the log of an ended container is tried. The first is as long as a wait rides out an outage.
constexpr Seconds kLogOutageLimit = OutageTimer::kLimit;
constexpr Seconds kRemovedLogLimit{2};
constexpr Seconds kFailureReportDelay{10};
constexpr Seconds kStartCheckDelay{1};

// The pause after a stream that brought no new line.
Milliseconds pause_before_reopening(int failures, const std::optional<Response>& response) {
  constexpr Milliseconds kMinPause{200};
  constexpr Milliseconds kStep{100};
  constexpr Milliseconds kMaxPause{2000};

  const auto asked_for = response ? retry_after(*response) : Seconds(0);
  return std::max<Milliseconds>(std::min(kMinPause + kStep * failures, kMaxPause), asked_for);
}

}  // namespace

FollowedLog::FollowedLog(Api& api, StreamGroup& streams, ContainerLog source, const LogQuery& query, LogSink& sink,
                         Reporter& reporter)
    : api_(api),
      streams_(streams),
      context_(api.context()),
      sink_(sink),
      reporter_(reporter),
      source_(std::move(source)),
      cursor_(source_.replica, query, context_.clock, reporter_, source_.attempt),
      silence_before_probe_(kFirstProbeAfter),
      has_checked_start_(contains(query.kept_replicas, source_.replica)) {}

void FollowedLog::update(const ContainerLog& source, bool job_ended) {
  source_ = source;
  if (source.running || source.start_time) has_run_ = true;
  why_gone_.clear();
  if (!source.running || job_ended) mark_complete();

  // A container that outlives its job would keep its stream open for ever.
  const bool outlives_job = job_ended && source.running;
  if (outlives_job && stream_ && follows_) {
    if (cursor_.progress().lines == 0) start_.watched += stream_->age();
    stream_.reset();
  }
}

void FollowedLog::mark_gone(const std::string& cause) {
  why_gone_ = cause;
  mark_complete();
}

void FollowedLog::mark_complete() {
  if (is_complete_) return;
  is_complete_ = true;
  if (stream_) stream_->restart_silence();
  // The user is now waiting for the final read, which gets all of the time that failures are allowed.
  failures_ = 0;
  next_attempt_ = Deadline();
}

bool FollowedLog::advance() {
  if (probe_) watch_probe();
  if (stream_) watch_stream();

  if (!stream_ && !is_finished_) {
    if (!why_gone_.empty()) {
      give_up(why_gone_);
    } else if (next_attempt_.passed()) {
      open_stream();
    }
  }

  if (!probe_ && !has_checked_start_ && (is_finished_ || (start_check_due_ && start_check_due_->passed()))) {
    check_start();
  }
  if (!probe_) {
    const auto jump = cursor_.take_suspect_jump();
    if (jump) check_jump(*jump);
  }
  cursor_.preview_open_line(sink_);
  return is_finished_ && !probe_;
}

void FollowedLog::give_up(const std::string& cause) {
  if (is_finished_) return;
  is_finished_ = true;
  stream_.reset();
  probe_.reset();
  cursor_.finish(sink_);
  cursor_.end_open_line(sink_);
  if (has_ended_with_container_ || !has_run_) return;

  // With no line at all, the warning covers the start too.
  if (cursor_.progress().lines == 0) has_checked_start_ = true;
  sink_.flush();
  report_unread_log(reporter_, source_, cursor_, cause);
}

void FollowedLog::receive(std::string_view bytes) {
  const auto waited = stream_ ? stream_->age() : Milliseconds(0);
  cursor_.feed(bytes, sink_);
  silence_before_probe_ = kFirstProbeAfter;
  owes_line_ = false;

  if (start_check_due_ || cursor_.progress().lines == 0) return;
  start_check_due_ = Deadline(context_.clock, kStartCheckDelay);
  start_.watched += waited;
}

void FollowedLog::open_stream() {
  is_final_read_ = is_complete_;
  follows_ = !is_complete_ && !must_catch_up_;
  must_catch_up_ = false;
  owes_line_ = false;
  bytes_before_stream_ = cursor_.progress().bytes;

  const auto query = for_run(source_, cursor_.begin_request(source_.container, follows_));
  stream_.emplace(streams_, api_.authorized(log_path(api_, source_), query), context_.clock,
                  [this](std::string_view bytes) { receive(bytes); });
}

void FollowedLog::watch_stream() {
  if (!stream_) return;
  auto& stream = *stream_;
  if (stream.ended() || cursor_.is_reply_unwanted()) {
    close_stream();
    return;
  }

  const bool may_be_quiet = follows_ && !is_complete_ && !owes_line_;
  if (may_be_quiet) {
    if (!stream.stays_silent_for(silence_before_probe_) || probe_) return;
    stream.restart_silence();
    probe_for_newer_lines();
  } else if (stream.stays_silent_for(follows_ ? kOverdueStreamTimeout : kLogReadTimeout)) {
    must_catch_up_ = follows_;
    close_stream();
  }
}

void FollowedLog::close_stream() {
  if (!stream_) return;
  const auto response = stream_->response();
  const auto age = stream_->age();
  stream_.reset();

  const bool is_ok = response && response->ok();
  if (is_ok) cursor_.end_reply();
  const bool was_answered = is_ok && cursor_.node_error().empty();
  const bool made_progress = cursor_.progress().bytes > bytes_before_stream_;
  if (cursor_.progress().lines == 0) {
    if (was_answered && follows_) start_.watched += age;
    if (response && !was_answered) start_.had_failures = true;
  }

  if (was_answered && is_final_read_ && !cursor_.may_be_cut_short() && !cursor_.is_reply_unwanted()) {
    finish_after_final_read(made_progress);
    return;
  }

  const bool brought_all =
      was_answered && follows_ && cursor_.has_caught_up() && !cursor_.may_be_cut_short() && !cursor_.is_far_behind();
  if (brought_all) whole_until_ = context_.clock.now();

  const bool is_not_there = response && (is_ok || response->status == 400 || response->status == 404);
  if (follows_ && was_answered) {
    has_ended_with_container_ = shows_end_of_container(age, made_progress);
  } else if (follows_ && !is_not_there) {
    has_ended_with_container_ = false;
  }

  const bool has_failed = !made_progress && !cursor_.is_reply_unwanted() && (!was_answered || is_final_read_);
  if (has_failed && !must_catch_up_) {
    handle_failure(response);
    return;
  }

  failures_ = 0;
  has_reported_failure_ = false;
  const bool is_idle = was_answered && follows_ && !made_progress && !is_complete_;
  next_attempt_ = is_idle ? Deadline(context_.clock, pause_before_reopening(0, response)) : Deadline();
}

void FollowedLog::finish_after_final_read(bool made_progress) {
  is_finished_ = true;
  probe_.reset();

  // A rotation may have left the node with an empty file, but took nothing from a stream that lasted to the end.
  const bool was_followed_to_end = !made_progress && source_.end_time && whole_until_ >= source_.end_time;
  if (was_followed_to_end) {
    cursor_.finish(sink_);
  } else {
    cursor_.finish_at_end_of_log(sink_);
  }
  cursor_.end_open_line(sink_);
}

// For a stream that followed the log, and has ended with 200.
bool FollowedLog::shows_end_of_container(Milliseconds age, bool made_progress) const {
  constexpr Seconds kAtOnce{2};
  if (!cursor_.has_caught_up()) return false;
  // A node that is still sending an old file when the container exits never opens the new one.
  if (made_progress && cursor_.progress().bytes >= kLeastRotatedBytes) return false;

  const bool had_nothing_to_follow = !made_progress && cursor_.has_received_bytes() && age < kAtOnce;
  return is_complete_ || source_.is_being_deleted || had_nothing_to_follow;
}

void FollowedLog::handle_failure(const std::optional<Response>& response) {
  if (failures_ == 0) failing_since_ = context_.clock.steady_now();
  ++failures_;
  next_attempt_ = Deadline(context_.clock, pause_before_reopening(failures_, response));

  const auto status = response ? response->status : 0;
  const auto cause = describe_log_failure(response, cursor_);
  const auto failing_for = context_.clock.steady_now() - failing_since_;
  // The log of a running container is tried for as long as it runs.
  const bool is_out_of_time =
      is_complete_ && failing_for >= (is_log_removed(cause) ? kRemovedLogLimit : kLogOutageLimit);
  if (status == 403 || is_out_of_time) {
    give_up(cause);
    return;
  }

  if (failing_for >= kFailureReportDelay && !has_reported_failure_) {
    has_reported_failure_ = true;
    reporter_.note(fmt::format("cannot read the log of {}: {}; retrying until {} after it ends", source_.replica, cause,
                               format_duration(kLogOutageLimit)));
  }

  if (status == 401) api_.renew_login();
  // Once the job has ended, nothing else tells that the pod is gone.
  if (status == 404 && is_complete_ && !probe_) probe_for_pod();
  const bool broke_among_repeats = cursor_.has_received_bytes() && (!response || !cursor_.has_caught_up());
  // The search holds up everything else, so a single break does not start it.
  if (broke_among_repeats && !source_.running && failures_ > 1) resume_from_end(api_, source_, cursor_);
}

void FollowedLog::start_probe(const std::string& path, const StringMap& query, ProbeHandler handler) {
  probe_body_.clear();
  on_probe_reply_ = std::move(handler);
  probe_.emplace(streams_, api_.authorized(path, query), context_.clock,
                 [this](std::string_view bytes) { probe_body_ += bytes; });
}

void FollowedLog::watch_probe() {
  if (!probe_) return;
  if (!probe_->ended() && !probe_->stays_silent_for(kLogReadTimeout)) return;

  auto response = probe_->response();
  probe_.reset();
  if (response && response->ok()) response->body = std::move(probe_body_);
  if (response && response->status == 401) api_.renew_login();
  on_probe_reply_(response);
}

void FollowedLog::probe_for_newer_lines() {
  start_probe(log_path(api_, source_), timestamp_query(source_, 1), [this](const std::optional<Response>& response) {
    if (!response || !response->ok()) return;

    const auto last_time = read_timestamp(response->body);
    // A very long line is stored in pieces with times of their own, so a time is acted on only once.
    if (last_time && cursor_.awaits(*last_time) && last_time != last_probed_time_) {
      owes_line_ = true;
      last_probed_time_ = last_time;
    } else {
      silence_before_probe_ = std::min<Milliseconds>(2 * silence_before_probe_, kLongestProbeInterval);
    }
  });
}

void FollowedLog::probe_for_pod() {
  start_probe(api_.path(kPod, source_.pod), {}, [this](const std::optional<Response>& response) {
    if (!response) return;
    const bool was_replaced = response->ok() && uid_of(response->json()) != source_.pod_uid;
    if (response->status == 404 || was_replaced) mark_gone(kPodWasDeleted);
  });
}

// The jump is only a pause in the output, if the node's file still has the line before it.
void FollowedLog::check_jump(Time last_before_jump) {
  start_probe(log_path(api_, source_), timestamp_query(source_), [=, this](const std::optional<Response>& response) {
    const auto first_time = response && response->ok() ? read_timestamp(response->body) : std::nullopt;
    const bool is_same_file = first_time && *first_time <= last_before_jump;
    const bool is_too_short_to_rotate = !first_time && cursor_.progress().bytes < kLeastRotatedBytes;
    if (is_same_file || is_too_short_to_rotate) return;
    report_rotation(reporter_, source_.replica, last_before_jump, first_time);
  });
}

void FollowedLog::check_start() {
  has_checked_start_ = true;
  if (cursor_.progress().lines > 0) start_.first_time = cursor_.progress().first_time;
  if (!cursor_.since()) {
    check_log_start(source_, cursor_, start_, context_.clock, reporter_);
    return;
  }

  // The lines that were not asked for show how far back the node's file goes.
  start_probe(log_path(api_, source_), timestamp_query(source_), [this](const std::optional<Response>& response) {
    const auto first_time = response && response->ok() ? read_timestamp(response->body) : std::nullopt;
    if (first_time) start_.first_time = std::min(*first_time, start_.first_time.value_or(*first_time));
    check_log_start(source_, cursor_, start_, context_.clock, reporter_);
  });
}

}  // namespace train::k8s
