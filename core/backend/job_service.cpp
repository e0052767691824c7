#include "core/backend/job_service.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/os/signals.hpp"

namespace train {
namespace {

class PollingWatch : public JobWatch {
 public:
  PollingWatch(JobService& service, JobStatus job, const LogQuery& query, LogSink* sink, Milliseconds interval)
      : service_(service), job_(std::move(job)), sink_(sink), longest_interval_(interval) {
    if (sink_) logs_ = service.open_logs(job_, query);
  }

  std::optional<JobStatus> next(Milliseconds timeout) override {
    pause_for(std::min(timeout, due_.left()));
    if (!due_.passed()) return job_;
    // Quick at first, since most mistakes show in the first seconds.
    interval_ = std::min(longest_interval_, interval_ * 3 / 2);
    due_ = Deadline(interval_);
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
  std::unique_ptr<LogReader> logs_;
  Milliseconds longest_interval_;
  Milliseconds interval_{50};
  Deadline due_;
};

}  // namespace

void JobService::discover(const Job&, SettingValues&, Notices&) {}

void JobService::validate(const Plan&) {
  throw Error(ErrorKind::bug, "this backend declares a server dry run that it lacks");
}

void JobService::complete(const JobStatus&, const Job&, const Plan&) {}

std::unique_ptr<JobWatch> JobService::watch(const JobStatus& job, const LogQuery& query, LogSink* sink) {
  // The first call must not return an ended job before its logs, so the watch starts as due.
  return std::make_unique<PollingWatch>(*this, job, query, sink, poll_interval());
}

std::vector<CheckResult> JobService::doctor(const JobSpec&) {
  return {{CheckResult::Result::ok, "login", "the service lists " + count_of(list().size(), "job")}};
}

}  // namespace train
