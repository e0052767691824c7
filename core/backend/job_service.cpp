#include "core/backend/job_service.hpp"

#include "core/base/error.hpp"

namespace train {

void JobService::validate(const Plan&) {
  throw Error(ErrorKind::bug, "this backend declares a server dry run, but does not implement it");
}

void JobService::complete(const JobStatus&, const Job&, const Plan&) {}

std::vector<CheckResult> JobService::doctor(const JobSpec&) {
  // Listing jobs proves that the service is reachable and accepts the login.
  const auto jobs = list();
  return {{.result = CheckResult::Result::ok,
           .subject = "login",
           .detail = "the service lists " + count_of(jobs.size(), "job")}};
}

}  // namespace train
