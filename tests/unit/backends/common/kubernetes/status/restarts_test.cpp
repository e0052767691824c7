#include "backends/common/kubernetes/status/restarts.hpp"

#include "unit/backends/common/kubernetes/mock_cluster.hpp"
#include "unit/support/testing.hpp"

namespace train::k8s::mock {
namespace {

TEST_CASE("restarts are counted as each controller shows them") {
  struct Row {
    const char* situation;
    Value job;
    List pods;
    int restarts;
  };
  const auto second_attempt = R"(metadata: {labels: {jobset.sigs.k8s.io/restart-attempt: "2"}})";
  const std::vector<Row> rows{
      {"none", job_object(kJob), {running_pod(0), running_pod(1)}, 0},
      {"a failed pod beside its successor", job_object(kJob), {running_pod(0), exited_pod(1, 1), running_pod(1)}, 1},
      {"failed pods that are gone",
       job_object(kJob, "status: {active: 2, failed: 3}"),
       {running_pod(0), running_pod(1)},
       3},
      {"pods that a Job's failure took along", job_object(kJob, "status: {failed: 2}"), {exited_pod(1, 1)}, 0},
      {"containers restarted in place", job_object(kTfJob), {running_pod(0, container_status("restartCount: 4"))}, 4},
      {"a JobSet, whose old pods linger",
       job_object(kJobSet, "status: {restarts: 1}"),
       {exited_pod(0, 1), exited_pod(1, 1), running_pod(0), running_pod(1)},
       1},
      {"a TrainJob", job_object(kTrainJob), {running_pod(0, second_attempt)}, 2},
  };
  for (const auto& row : rows) {
    CAPTURE(row.situation);
    CHECK(count_restarts(row.job, 2, pointers_to(row.pods)) == row.restarts);
  }
}

}  // namespace
}  // namespace train::k8s::mock
