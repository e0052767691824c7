#include "backends/common/polling_watch.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "core/os/signals.hpp"

namespace train {
namespace {

constexpr Milliseconds kShortestPollInterval{50};
// Each of these attempts has the HTTP client's retries in it.
constexpr int kMaxFinalLogAttempts = 3;
constexpr Seconds kPauseBetweenLogAttempts{1};

using LogOpener = std::function<std::unique_ptr<LogReader>()>;

class PollingWatch : public JobWatch {
 public:
  PollingWatch(JobService& service, JobStatus job, std::unique_ptr<LogReader> logs, LogOpener open_logs, LogSink* sink,
               Clock& clock, Milliseconds longest_interval)
      : service_(service),
        job_(std::move(job)),
        sink_(sink),
        clock_(clock),
        logs_(std::move(logs)),
        open_logs_(std::move(open_logs)),
        longest_interval_(longest_interval) {}

  std::optional<JobStatus> next(Milliseconds timeout) override {
    clock_.sleep(std::min(timeout, next_poll_.left()));
    if (!next_poll_.passed()) return job_;

    auto status = service_.status(job_.name);
    // A later job of the same name is not the one being watched.
    if (!status || status->instance != job_.instance) return std::nullopt;

    // The logs are read after the status, so that no line of an ended job is missed.
    const bool job_ended = has_ended(status->state);
    try {
      if (sink_) read_logs(job_ended);
    } catch (const Error& error) {
      if (!job_ended || error.kind() != ErrorKind::timed_out) throw;
    }
    job_ = *status;
    // Only now, so that the call after one that threw asks the service, and does not pass for its answer.
    schedule_next_poll();
    return status;
  }

 private:
  // Often at first, since most mistakes show in the first seconds. Then each interval is half as long again.
  void schedule_next_poll() {
    interval_ = std::min(longest_interval_, interval_ * 3 / 2);
    next_poll_ = Deadline(clock_, interval_);
  }

  void read_logs(bool job_ended) {
    for (int attempt = 1;; ++attempt) {
      try {
        if (!logs_) logs_ = open_logs_();
        logs_->read(*sink_, /*last=*/job_ended);
        return;
      } catch (const Error& error) {
        if (is_signal(error) || error.kind() == ErrorKind::timed_out) throw;
        // While the job runs, the next poll is the retry.
        const bool retries = job_ended && error.kind() == ErrorKind::unavailable && attempt < kMaxFinalLogAttempts;
        if (!retries) {
          if (job_ended && logs_) logs_->release_held_lines(*sink_);
          sink_->read_failed(error, job_ended);
          return;
        }
      }
      sink_->flush();
      clock_.sleep(kPauseBetweenLogAttempts);
    }
  }

  JobService& service_;
  JobStatus job_;
  LogSink* sink_;
  Clock& clock_;
  // Null until it has been opened, which can fail as a read can.
  std::unique_ptr<LogReader> logs_;
  LogOpener open_logs_;
  Milliseconds longest_interval_;
  Milliseconds interval_ = kShortestPollInterval;
  // The first call must not return an ended job before its logs, so the first poll is due at once.
  Deadline next_poll_;
};

}  // namespace

std::unique_ptr<JobWatch> watch_by_polling(JobService& service, const JobStatus& job, const LogQuery& query,
                                           LogSink* sink, Clock& clock, Milliseconds longest_interval) {
  const auto open_logs = [&service, job, query] { return service.open_logs(job, query); };
  return std::make_unique<PollingWatch>(service, job, nullptr, open_logs, sink, clock, longest_interval);
}

std::unique_ptr<JobWatch> watch_with_reader(JobService& service, const JobStatus& job, std::unique_ptr<LogReader> logs,
                                            LogSink* sink, Clock& clock, Milliseconds longest_interval) {
  return std::make_unique<PollingWatch>(service, job, std::move(logs), nullptr, sink, clock, longest_interval);
}

}  // namespace train
