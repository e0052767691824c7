#include "core/backend/job_service.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/os/signals.hpp"

namespace train {
void JobService::validate(const Plan&) {
  throw Error(ErrorKind::bug, "this backend declares a server dry run that it lacks");
}

void JobService::complete(const JobStatus&, const Job&, const Plan&) {}

std::vector<CheckResult> JobService::doctor(const JobSpec&) {
  return {{CheckResult::Result::ok, "login", "the service lists " + count_of(list().size(), "job")}};
}

}  // namespace train
