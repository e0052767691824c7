#include "backends/common/kubernetes/service/listing.hpp"

#include "unit/backends/common/kubernetes/mock_cluster.hpp"
#include "unit/support/testing.hpp"

namespace train::k8s::mock {
namespace {

struct ListingFixture : Cluster {
  // `count` failed jobs, which all have `pods`.
  std::vector<JobStatus> list_failed(std::size_t count, const List& pods) {
    const auto failed =
        patched(job_object(kJob, "spec: {completions: 2}"), condition("Failed", "BackoffLimitExceeded"));
    List jobs;
    List labelled;
    for (std::size_t index = 0; index < count; ++index) {
      const auto name = "j" + std::to_string(index);
      jobs.push_back(patched(failed, "metadata: {name: " + name + "}"));
      for (const auto& pod : pods) {
        labelled.push_back(
            patched(pod, "metadata: {name: " + name + "-1, labels: {train/kind: Job, train/job: " + name + "}}"));
      }
    }
    serve(kJob, jobs);
    serve(kPod, labelled);
    return list_jobs(api, {&kJob}, [this](const std::string&) {
      ++lookups;
      return JobStatus{.instance = "job-uid", .reason = "the deeper cause"};
    });
  }

  int lookups = 0;
};

TEST_CASE_METHOD(ListingFixture, "a list names a crash from the failed pod alone") {
  const auto job = list_failed(1, {exited_pod(1, 7)}).at(0);
  CHECK(job.reason == "worker-0 exited with code 7");
  CHECK(job.replicas.empty());
  CHECK(lookups == 0);
  CHECK(transport.requests().size() == 2);
}

TEST_CASE_METHOD(ListingFixture, "a list looks deeper into a few failures, and says what it knows of the rest") {
  const auto jobs = list_failed(12, {exited_pod(1, 125)});
  CHECK(lookups == 10);
  CHECK(jobs.front().reason == "the deeper cause");
  CHECK(contains(jobs.back().reason, "worker-0 failed, possibly in an install"));
}

}  // namespace
}  // namespace train::k8s::mock
