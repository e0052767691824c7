#include "backends/common/polling_watch.hpp"

#include <algorithm>
#include <utility>

namespace train {
namespace {

constexpr Milliseconds kShortestPollInterval{50};

class PollingWatch : public JobWatch {
 public:
  PollingWatch(JobService& service, JobStatus job, const LogQuery& query, LogSink* sink, Clock& clock,
               Milliseconds longest_interval)
      : service_(service), job_(std::move(job)), sink_(sink), clock_(clock), longest_interval_(longest_interval) {
    if (sink_) logs_ = service.open_logs(job_, query);
  }

  std::optional<JobStatus> next(Milliseconds timeout) override {
    clock_.sleep(std::min(timeout, next_poll_.left()));
    if (!next_poll_.passed()) return job_;
    schedule_next_poll();

    auto status = service_.status(job_.name);
    // A later job of the same name is not the one being watched.
    if (!status || status->instance != job_.instance) return std::nullopt;

    // The logs are read after the status, so that no line of an ended job is missed.
    if (logs_) logs_->read(*sink_, /*last=*/has_ended(status->state));
    job_ = *status;
    return status;
  }

 private:
  // Often at first, since most mistakes show in the first seconds. Then each interval is half as long again.
  void schedule_next_poll() {
    interval_ = std::min(longest_interval_, interval_ * 3 / 2);
    next_poll_ = Deadline(clock_, interval_);
  }

  JobService& service_;
  JobStatus job_;
  LogSink* sink_;
  Clock& clock_;
  std::unique_ptr<LogReader> logs_;
  Milliseconds longest_interval_;
  Milliseconds interval_ = kShortestPollInterval;
  // The first call must not return an ended job before its logs, so the first poll is due at once.
  Deadline next_poll_;
};

}  // namespace

std::unique_ptr<JobWatch> watch_by_polling(JobService& service, const JobStatus& job, const LogQuery& query,
                                           LogSink* sink, Clock& clock, Milliseconds longest_interval) {
  return std::make_unique<PollingWatch>(service, job, query, sink, clock, longest_interval);
}

}  // namespace train
