#include "backends/common/polling_watch.hpp"

#include <algorithm>

namespace train {
namespace {

class PollingWatch : public JobWatch {
 public:
  PollingWatch(JobService& service, JobStatus job, const LogQuery& query, LogSink* sink, Clock& clock,
               Milliseconds interval)
      : service_(service), job_(std::move(job)), sink_(sink), clock_(clock), longest_interval_(interval) {
    if (sink_) logs_ = service.open_logs(job_, query);
  }

  std::optional<JobStatus> next(Milliseconds timeout) override {
    clock_.sleep(std::min(timeout, due_.left()));
    if (!due_.passed()) return job_;
    // Quick at first, since most mistakes show in the first seconds.
    interval_ = std::min(longest_interval_, interval_ * 3 / 2);
    due_ = Deadline(clock_, interval_);
    auto status = service_.status(job_.name);
    if (!status || status->instance != job_.instance) return std::nullopt;
    if (logs_) logs_->read(*sink_, has_ended(status->state));
    job_ = *status;
    return status;
  }

 private:
  JobService& service_;
  JobStatus job_;
  LogSink* sink_;
  Clock& clock_;
  std::unique_ptr<LogReader> logs_;
  Milliseconds longest_interval_;
  Milliseconds interval_{50};
  // The first call must not return an ended job before its logs, so the watch starts as due.
  Deadline due_;
};

}  // namespace

std::unique_ptr<JobWatch> watch_by_polling(JobService& service, const JobStatus& job, const LogQuery& query,
                                           LogSink* sink, Clock& clock, Milliseconds longest_interval) {
  return std::make_unique<PollingWatch>(service, job, query, sink, clock, longest_interval);
}

}  // namespace train
