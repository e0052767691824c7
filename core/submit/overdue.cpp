#include "core/submit/overdue.hpp"

#include <fmt/format.h>

namespace train {

std::string stop_job_that_cannot_start(JobService& service, const JobStatus& job, Reporter& reporter) {
  auto reason = "could not start: " + (job.reason.empty() ? "--start-timeout expired" : job.reason);
  service.cancel(job, reason);
  reporter.note(fmt::format("stopping job {}, because it could not start", job.name));
  return reason;
}

}  // namespace train
