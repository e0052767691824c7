#include "core/backend/job_service.hpp"

#include "core/backend/replica_access.hpp"
#include "core/backend/search_notes.hpp"
#include "core/base/error.hpp"
#include "core/storage/store.hpp"

namespace train {

void JobService::validate(const Plan&) {
  throw Error(ErrorKind::bug, "this backend declares a server dry run, but does not implement it");
}

void JobService::create_all(const std::vector<PlannedJob>& jobs, const OnCreated& on_result) {
  for (std::size_t index = 0; index < jobs.size(); ++index) on_result(index, create(jobs[index].job, jobs[index].plan));
}

std::unique_ptr<SearchNotes> JobService::open_search_notes(const std::string&) {
  throw Error(ErrorKind::bug, "this backend declares that it keeps a search's notes, but does not implement it");
}

void JobService::complete(const JobStatus&, const Job&, const Plan&) {}

void JobService::find_last_output(JobStatus&) {}

std::optional<Archive> JobService::fetch_code(const JobStatus&) { return std::nullopt; }

std::unique_ptr<ReplicaAccess> JobService::open_replicas(const JobStatus&) {
  throw Error(ErrorKind::bug, "this backend declares access to its replicas, but does not implement it");
}

std::unique_ptr<Store> JobService::open_volume(const Uri&, const std::string&) { return nullptr; }

std::vector<CheckResult> JobService::doctor(const JobSpec&) {
  // Listing jobs proves that the service is reachable and accepts the login.
  const auto jobs = list();
  return {{.result = CheckResult::Result::ok,
           .subject = "login",
           .detail = "the service lists " + count_of(jobs.size(), "job")}};
}

}  // namespace train
