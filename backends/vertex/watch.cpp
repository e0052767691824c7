#include "backends/vertex/watch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "backends/common/polling_watch.hpp"
#include "backends/vertex/logs.hpp"
#include "backends/vertex/status.hpp"

namespace train::vertex {
namespace {

// Each poll also reads the logs, for which a project has 60 requests a minute.
constexpr Seconds kMaxPollInterval{4};
constexpr Seconds kMaxCauseDelay{90};
constexpr Seconds kCausePollInterval{2};

class CauseAwaitingWatch : public JobWatch {
 public:
  CauseAwaitingWatch(std::unique_ptr<JobWatch> polling, JobService& service, Context& context)
      : polling_(std::move(polling)), service_(service), context_(context) {}

  std::optional<JobStatus> next(Milliseconds timeout) override {
    auto job = polling_->next(timeout);
    if (!job || !lacks_cause(*job)) return job;
    try {
      return await_cause(*job);
    } catch (const Error& error) {
      // The job has failed, whether or not its cause can be read.
      if (!error.is_from_service() && error.kind() != ErrorKind::timed_out) throw;
      return job;
    }
  }

 private:
  [[nodiscard]] Milliseconds time_left_for_cause(const JobStatus& job) const {
    if (!job.end_time) return kMaxCauseDelay;
    const auto left = std::chrono::floor<Milliseconds>(*job.end_time + kMaxCauseDelay - context_.clock.now());
    return std::clamp<Milliseconds>(left, Milliseconds(0), kMaxCauseDelay);
  }

  JobStatus await_cause(const JobStatus& failed) {
    const Deadline deadline(context_.clock, time_left_for_cause(failed));
    for (int attempt = 1;; ++attempt) {
      auto job = service_.status(failed.name);
      if (!job || job->instance != failed.instance) return failed;
      if (!lacks_cause(*job) || deadline.passed()) return std::move(*job);

      if (attempt == 1) {
        context_.reporter.note(
            fmt::format("job {} has failed; Vertex can take a minute to report the cause", failed.name));
      }
      context_.clock.sleep(kCausePollInterval);
    }
  }

  std::unique_ptr<JobWatch> polling_;
  JobService& service_;
  Context& context_;
};

}  // namespace

std::unique_ptr<JobWatch> watch_custom_job(JobService& service, Context& context, const std::string& project,
                                           const JobStatus& job, const LogQuery& query, LogSink* sink) {
  auto logs = sink ? read_logs(context, project, job, query, LogPace::without_waiting) : nullptr;
  auto polling = watch_with_reader(service, job, std::move(logs), sink, context.clock, kMaxPollInterval);
  return std::make_unique<CauseAwaitingWatch>(std::move(polling), service, context);
}

}  // namespace train::vertex
