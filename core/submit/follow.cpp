#include "core/submit/follow.hpp"

#include <fmt/format.h>

#include <set>

#include <utility>

#include "core/os/signals.hpp"

namespace train {
namespace {

constexpr Milliseconds kPatience{250};
constexpr Seconds kLongestOutage{300};

Error still_there(const JobStatus& job, Seconds timeout) {
  return {ErrorKind::timed_out, fmt::format("job {} is still {} after {}{}", job.name, name_of(job.state),
                                            format_duration(timeout), job.reason.empty() ? "" : ": " + job.reason)};
}

class Follower {
 public:
  Follower(JobService& service, JobStatus job, const FollowOptions& options, Context& context)
      : service_(service),
        job_(std::move(job)),
        options_(options),
        reporter_(context.reporter),
        clock_(context.clock) {}

  JobStatus run() {
    const auto watch = service_.watch(job_, options_.query, options_.sink);
    const Deadline timeout(clock_, options_.timeout.value_or(Seconds(0)));
    for (;;) {
      if (advance(*watch)) {
        if (has_ended(job_.state)) return as_ended();
        report_progress();
      }
      if (options_.timeout && timeout.passed()) {
        throw still_there(job_, *options_.timeout);
      }
    }
  }

 private:
  // Not every service can keep the reason for which a job was stopped.
  JobStatus as_ended() {
    if (!failure_.empty() && job_.state == State::cancelled) {
      job_.state = State::failed;
      job_.reason = failure_;
    } else if (failure_.empty() && job_.state == State::failed && !started_ && !waited_for_.empty() &&
               !first_failure(job_)) {
      job_.reason += "; it was last seen waiting: " + waited_for_;
    }
    return job_;
  }

  // False while the service is away.
  bool advance(JobWatch& watch) {
    try {
      auto status = watch.next(kPatience);
      if (options_.sink) options_.sink->flush();
      if (!status) throw Error(ErrorKind::job_cancelled, fmt::format("job {} was deleted", job_.name));
      job_ = std::move(*status);
      // An evicted pod takes its start time along.
      started_ = started_ || job_.state == State::running || (job_.start_time && !has_ended(job_.state));
      if (is_waiting(job_.state) && !job_.reason.empty()) waited_for_ = job_.reason;
      stop_if_overdue();
      outage_.reset();
      return true;
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::unavailable || (outage_ && outage_->passed())) throw;
      if (!outage_) {
        reporter_.warn(fmt::format("{}; trying for up to {}", error.what(), format_duration(kLongestOutage)));
        outage_.emplace(clock_, kLongestOutage);
      }
      clock_.sleep(Seconds(1));
      return false;
    }
  }

  void report_progress() {
    auto line =
        fmt::format("job {} is {}{}", job_.name, name_of(job_.state), job_.reason.empty() ? "" : ": " + job_.reason);
    if (!job_.advice.empty()) line += "\n" + job_.advice;
    // A wait may pass through the same few reasons again and again.
    if (std::exchange(reported_state_, job_.state) != job_.state) reported_.clear();
    if (reported_.insert(line).second) reporter_.note(line);
  }

  void stop_if_overdue() {
    const bool waiting = job_.state == State::queued || job_.state == State::preparing;
    // A pull that fails again and again passes through harmless states, which must not restart the clock.
    if (!waiting || (!job_.stuck && healed_.passed())) stuck_.reset();
    if (!waiting || !failure_.empty() || !options_.can_cancel) return;
    if (job_.stuck && options_.stuck_timeout) {
      if (!stuck_) stuck_.emplace(clock_, *options_.stuck_timeout);
      healed_ = Deadline(clock_, Seconds(30));
    }
    const bool stuck_too_long = job_.stuck && stuck_ && stuck_->passed();
    if (!stuck_too_long && !(options_.queue_timeout && !started_ && queued_.passed())) return;
    report_progress();
    const auto failure = "could not start: " + (job_.reason.empty() ? "--start-timeout ran out" : job_.reason);
    service_.cancel(job_, failure);
    failure_ = failure;
  }

  JobService& service_;
  JobStatus job_;
  const FollowOptions& options_;
  Reporter& reporter_;
  Clock& clock_;
  State reported_state_ = State::queued;
  std::set<std::string> reported_;
  bool started_ = job_.start_time.has_value();
  std::string waited_for_;
  std::optional<Deadline> outage_;
  std::optional<Deadline> stuck_;
  Deadline healed_;
  Deadline queued_{clock_, options_.queue_timeout.value_or(Seconds(0))};
  // Set once we have stopped the job.
  std::string failure_;
};

struct Collector : LogSink {
  void write(const LogLine& line) override { lines.emplace_back(line.text); }
  Strings lines;
};

}  // namespace

JobStatus follow(JobService& service, const JobStatus& job, const FollowOptions& options, Context& context) {
  return Follower(service, job, options, context).run();
}

void await_end(JobService& service, const JobStatus& job, const Clock& clock, std::optional<Seconds> timeout) {
  const Deadline deadline(clock, timeout.value_or(Seconds(0)));
  const auto watch = service.watch(job, {}, nullptr);
  while (const auto status = watch->next(kPatience)) {
    if (has_ended(status->state)) return;
    if (timeout && deadline.passed()) throw still_there(*status, *timeout);
  }
}

void report_last_lines(JobService& service, const JobStatus& job, Reporter& reporter) {
  const auto* culprit = first_failure(job);
  if (!culprit) return;
  const auto name = culprit->replica.name();
  Collector collector;
  try {
    service.open_logs(job, {.replicas = {name}, .tail = 20})->read(collector, true);
  } catch (const Error& error) {
    if (!error.is_from_service()) throw;
    reporter.debug(error.what());
  }
  if (!collector.lines.empty()) reporter.note(fmt::format("last lines of {}:\n{}", name, join(collector.lines, "\n")));
}

void require_success(JobService& service, const JobStatus& job, bool show_lines, Reporter& reporter) {
  if (job.state == State::cancelled)
    throw Error(ErrorKind::job_cancelled, fmt::format("job {} was cancelled", job.name));
  if (job.state != State::failed) return;
  if (show_lines) report_last_lines(service, job, reporter);
  throw Error(ErrorKind::job_failed,
              fmt::format("job {} failed{}", job.name, job.reason.empty() ? "" : ": " + job.reason), job.advice);
}

}  // namespace train
