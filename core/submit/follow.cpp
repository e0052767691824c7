#include "core/submit/follow.hpp"

#include <fmt/format.h>

#include <set>
#include <utility>

#include "core/backend/selected_replicas.hpp"
#include "core/base/redaction.hpp"
#include "core/base/redrawn_text.hpp"
#include "core/metrics/log_reports.hpp"
#include "core/os/signals.hpp"
#include "core/os/time_limit.hpp"
#include "core/submit/job_logs.hpp"
#include "core/submit/overdue.hpp"
#include "core/submit/timers.hpp"

namespace train {
namespace {

// The longest wait for a change, and so how late a timer's expiry may be noticed.
constexpr Milliseconds kWatchTimeout{250};
constexpr Seconds kPauseDuringOutage{1};
// With the last writes, this fits in the two seconds by which a command may outlast its --timeout.
constexpr Milliseconds kTimeForLastLook{900};

std::string with_reason(const std::string& text, const JobStatus& job) {
  return job.reason.empty() ? text : text + ": " + job.reason;
}

std::string describe_timeout(const JobStatus& job, std::optional<Seconds> timeout) {
  const auto waited = timeout ? format_duration(*timeout) : "--timeout";
  return with_reason(fmt::format("job {} is still {} after {}", job.name, name_of(job.state), waited), job);
}

std::string describe_progress(const JobStatus& job) {
  // A job that is stopped for a reason may end as FAILED, and that reason is then in the final error.
  if (job.state == State::cancelling && !job.reason.empty()) return fmt::format("job {} is being stopped", job.name);

  const auto message = with_reason(fmt::format("job {} is {}", job.name, name_of(job.state)), job);
  return job.advice.empty() ? message : message + "\n" + job.advice;
}

// Tells the user of each new state and reason.
class ProgressReporter {
 public:
  explicit ProgressReporter(Reporter& reporter) : reporter_(reporter) {}

  void report(const JobStatus& job) {
    if (job.state != state_) {
      state_ = job.state;
      reported_in_state_.clear();
    }

    const auto message = describe_progress(job);
    // A waiting job may cycle through the same few reasons.
    if (reported_in_state_.contains(message)) return;
    reporter_.note(message);
    reported_in_state_.insert(message);
  }

 private:
  Reporter& reporter_;
  State state_ = State::queued;
  std::set<std::string> reported_in_state_;
};

std::string incomplete_log_of(const JobStatus& job, const LogQuery& query) {
  const auto names = selected_replicas(job, query);
  if (names.empty()) return "the log may be incomplete";
  return fmt::format("the log of {} may be incomplete", join_first(names));
}

// Passes lines on to the caller's sink, and keeps a log's errors from taking the place of the job's result.
class FollowerSink : public LogSink {
 public:
  FollowerSink(const JobStatus& job, const FollowOptions& options, Reporter& reporter)
      : job_(job), options_(options), reporter_(reporter) {}

  void write(const LogLine& line) override {
    pass_on([&] { options_.sink->write(line); });
  }

  void preview(const LogLine& line) override {
    pass_on([&] { options_.sink->preview(line); });
  }

  void flush() override {
    if (options_.sink) pass_on([&] { options_.sink->flush(); });
  }

  void read_failed(const Error& error, bool job_ended) override {
    // This also throws if it was the caller's sink that failed, rather than the read.
    flush();
    if (options_.needs_logs && !job_ended) throw Error(error);
    if (has_warned_ && !job_ended) return;
    has_warned_ = true;

    const auto outcome = job_ended ? incomplete_log_of(job_, options_.query) : "still waiting for the job";
    const auto hint = error.hint().empty() ? "" : "\n" + error.hint();
    reporter_.warn(fmt::format("{}; {}{}", error.what(), outcome, hint));
  }

 private:
  // Nothing is written after a write that failed, since that would leave a gap.
  template <typename Write>
  void pass_on(Write write_to_sink) {
    if (write_failure_) throw Error(*write_failure_);
    try {
      write_to_sink();
    } catch (const Error& error) {
      write_failure_ = error;
      throw;
    }
  }

  const JobStatus& job_;
  const FollowOptions& options_;
  Reporter& reporter_;
  std::optional<Error> write_failure_;
  bool has_warned_ = false;
};

// Follows one job to its end, under four limits:
//   timeout  the whole wait is too long           throws; the job keeps running
//   outage   the service stays unavailable        throws; the job keeps running
//   stuck    the job cannot start without a fix   stops the job, which then counts as failed
//   queue    the job has not started in time      stops the job, which then counts as failed
class Follower {
 public:
  Follower(JobService& service, JobStatus job, const FollowOptions& options, Context& context)
      : service_(service),
        options_(options),
        context_(context),
        first_status_(job),
        job_(std::move(job)),
        has_started_(job_.start_time.has_value()),
        sink_(job_, options, context.reporter),
        progress_(context.reporter),
        outage_timer_(context.clock),
        stuck_timer_(context.clock, options.stuck_timeout),
        queue_timer_(context.clock, options.queue_timeout) {}

  JobStatus run() {
    const TimeLimit limit(context_.clock, time_for(options_.timeout));
    try {
      const bool ended_in_time = follow_until_timeout();
      if (!ended_in_time) settle_after_timeout();
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::timed_out) {
        settle_after_timeout();
      } else if (had_ended() && (error.is_from_service() || error.kind() == ErrorKind::job_cancelled)) {
        job_ = first_status_;
        if (options_.sink) sink_.read_failed(error, /*job_ended=*/true);
      } else {
        throw;
      }
    }
    return final_status();
  }

 private:
  // True if the job has ended, and its log has been read.
  bool follow_until_timeout() {
    const Countdown timeout(context_.clock, options_.timeout);
    while (true) {
      const bool service_answered = try_to_update();
      if (service_answered) {
        // A watch that runs out of time returns the job's end without the rest of its log.
        if (has_ended(job_.state)) return !is_out_of_time();
        if (!had_ended() && !was_stopped()) progress_.report(job_);
      }
      if (timeout.expired() || is_out_of_time()) return false;
    }
  }

  // Throws unless the job turns out to have ended.
  void settle_after_timeout() {
    flush_without_waiting();
    if (had_ended() && !has_ended(job_.state)) job_ = first_status_;
    if (!has_ended(job_.state)) {
      // The wait may have been held up by a log, its reader or a silent connection, and so have missed the end.
      auto current = look_once_more(service_, job_, context_.clock);
      if (current && current->state != job_.state) job_ = std::move(*current);
    }
    if (!has_ended(job_.state)) throw WaitTimedOut(job_, options_.timeout);
    if (!options_.sink) return;

    const auto message =
        fmt::format("--timeout expired after job {} had ended; {}", job_.name, incomplete_log_of(job_, options_.query));
    if (options_.needs_logs) throw Error(ErrorKind::timed_out, message);
    const auto limit = TimeLimit::at_least(kTimeForLastWords);
    context_.reporter.warn(message);
  }

  void flush_without_waiting() {
    try {
      sink_.flush();
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::timed_out) throw;
    }
  }

  // A watch holds the end back while it delivers the logs, which is no progress.
  [[nodiscard]] bool had_ended() const { return has_ended(first_status_.state); }

  // False during an outage.
  bool try_to_update() {
    try {
      read_next_status();
      if (is_overdue()) stop_job();
    } catch (const Error& error) {
      if (error.is_from_service()) sink_.flush();
      if (error.kind() != ErrorKind::unavailable || outage_timer_.expired()) throw;
      outage_timer_.start_with_warning(error, context_.reporter);
      context_.clock.sleep(kPauseDuringOutage);
      return false;
    }
    outage_timer_.stop();
    return true;
  }

  void read_next_status() {
    if (!watch_) watch_ = service_.watch(job_, options_.query, options_.sink ? &sink_ : nullptr);
    auto status = watch_->next(kWatchTimeout);
    if (!status) {
      sink_.flush();
      throw Error(ErrorKind::job_cancelled, fmt::format("job {} was deleted", job_.name));
    }
    // What a job waited for in the queue is over once it has its nodes.
    if (job_.state == State::queued && status->state == State::preparing) last_waiting_reason_.clear();
    job_ = std::move(*status);

    // Remembered here, because a job may lose its start time when its replicas are evicted.
    // An ended job's start time does not count, since it may have been given one without ever running.
    if (job_.state == State::running || (job_.start_time && !has_ended(job_.state))) has_started_ = true;
    if (is_waiting(job_.state) && !job_.reason.empty()) last_waiting_reason_ = job_.reason;
    stuck_timer_.update(job_);
    // Last, so that the status is not lost if this blocks until time runs out.
    sink_.flush();
  }

  [[nodiscard]] bool is_overdue() const {
    if (!is_waiting(job_.state) || was_stopped() || !options_.can_cancel) return false;
    const bool queued_too_long = !has_started_ && queue_timer_.expired();
    return queued_too_long || stuck_timer_.expired();
  }

  void stop_job() {
    progress_.report(job_);
    // Set only once the cancel has gone through, so that one that met an outage is sent again.
    stop_reason_ = stop_job_that_cannot_start(service_, job_, context_.reporter);
  }

  [[nodiscard]] bool was_stopped() const { return !stop_reason_.empty(); }

  // The ended job, with what only its follower knows.
  [[nodiscard]] JobStatus final_status() const {
    auto status = job_;
    if (was_stopped()) {
      // Not every service can store the reason for which a job was stopped.
      if (status.state == State::cancelled) {
        status.state = State::failed;
        status.reason = stop_reason_;
      }
      return status;
    }

    const bool failed_while_waiting = status.state == State::failed && !has_started_ && !first_failure(status);
    if (failed_while_waiting && !last_waiting_reason_.empty()) {
      status.reason += "; it was last seen waiting: " + last_waiting_reason_;
    }
    return status;
  }

  JobService& service_;
  const FollowOptions& options_;
  Context& context_;

  JobStatus first_status_;
  JobStatus job_;
  bool has_started_;
  std::string last_waiting_reason_;
  // Empty unless we have stopped the job.
  std::string stop_reason_;

  FollowerSink sink_;
  std::unique_ptr<JobWatch> watch_;
  ProgressReporter progress_;
  OutageTimer outage_timer_;
  StuckTimer stuck_timer_;
  Countdown queue_timer_;
};

struct LineCollector : LogSink {
  // Of a very long line, only the end is kept.
  void write(const LogLine& line) override {
    const auto record = find_metrics_record(line.text);
    const auto text = line.text.substr(0, record.value_or(std::string_view::npos));
    if (!line.continues && record != 0) lines.push_back((is_in_long_line ? "..." : "") + last_frame(redact(text)));
    is_in_long_line = line.continues;
  }

  Strings lines;
  bool is_in_long_line = false;
};

}  // namespace

WaitTimedOut::WaitTimedOut(const JobStatus& job, std::optional<Seconds> timeout)
    : Error(ErrorKind::timed_out, describe_timeout(job, timeout)), job_(std::make_shared<JobStatus>(job)) {}

JobStatus follow(JobService& service, const JobStatus& job, const FollowOptions& options, Context& context) {
  return Follower(service, job, options, context).run();
}

void await_end(JobService& service, const JobStatus& job, const Clock& clock, std::optional<Seconds> timeout) {
  const TimeLimit limit(clock, time_for(timeout));
  const Countdown countdown(clock, timeout);
  auto last_seen = job;
  try {
    const auto watch = service.watch(job, {}, nullptr);
    while (true) {
      auto status = watch->next(kWatchTimeout);
      if (!status || has_ended(status->state)) return;
      last_seen = std::move(*status);
      if (countdown.expired() || is_out_of_time()) break;
    }
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::timed_out) throw;
  }
  throw WaitTimedOut(last_seen, timeout);
}

std::optional<JobStatus> look_once_more(JobService& service, const JobStatus& job, const Clock& clock) {
  const TimeLimit limit(clock, kTimeForLastLook);
  try {
    auto current = service.status(job.name);
    if (current && current->instance == job.instance) return current;
  } catch (const Error& error) {
    if (is_signal(error)) throw;
  }
  return std::nullopt;
}

void report_last_lines(JobService& service, const JobStatus& job, Context& context) {
  constexpr int kLinesShown = 20;
  constexpr Seconds kTimeToRead{15};
  const auto* failed = first_failure(job);
  if (!failed) return;

  const auto name = failed->replica.name();
  LineCollector collector;
  try {
    const TimeLimit limit(context.clock, time_for(kTimeToRead));
    read_job_logs(service, job, {.replicas = {name}, .tail = kLinesShown}, collector, context);
  } catch (const Error& error) {
    // An unreadable log must not hide the job's own failure.
    if (is_signal(error)) throw;
    context.reporter.debug(error.what());
  }

  if (collector.lines.empty()) return;
  context.reporter.note(fmt::format("last lines of {}:\n{}", name, join(collector.lines, "\n")));
}

void require_success(JobService& service, const JobStatus& job, bool show_lines, Context& context) {
  if (job.state == State::cancelled) {
    throw Error(ErrorKind::job_cancelled, fmt::format("job {} was cancelled", job.name));
  }
  if (job.state != State::failed) return;

  if (show_lines) report_last_lines(service, job, context);
  throw Error(ErrorKind::job_failed, with_reason(fmt::format("job {} failed", job.name), job), job.advice);
}

}  // namespace train
