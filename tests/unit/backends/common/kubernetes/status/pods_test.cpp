#include "backends/common/kubernetes/status/pods.hpp"

#include "unit/backends/common/kubernetes/mock_cluster.hpp"
#include "unit/support/testing.hpp"

namespace train::k8s::mock {
namespace {

TEST_CASE("a pod's rank comes from the indexes that its controller sets") {
  const std::vector<std::pair<std::string, int>> rows{
      {"{}", 0},
      {"annotations: {batch.kubernetes.io/job-completion-index: '3'}", 3},
      {"{annotations: {train/first-rank: '1'}, labels: {training.kubeflow.org/replica-index: '2'}}", 3},
      {"{annotations: {train/first-rank: '1', train/pods-per-job: '4', batch.kubernetes.io/job-completion-index: '3'},"
       " labels: {jobset.sigs.k8s.io/job-index: '2'}}",
       12},
      {"annotations: {train/first-rank: '-5', batch.kubernetes.io/job-completion-index: x}", 0},
  };
  for (const auto& [metadata, rank] : rows) {
    CAPTURE(metadata);
    CHECK(rank_of(Map{{"metadata", yaml(metadata)}}) == rank);
  }
}

TEST_CASE("a pod belongs to a job by its owner, or by its age if a Job stands between them") {
  const auto owned_by = [](const std::string& uid) {
    return running_pod(0, "metadata: {ownerReferences: [{kind: Job, uid: " + uid + "}]}");
  };
  CHECK(belongs_to(owned_by("job-uid"), job_object(kJob)));
  CHECK(!belongs_to(owned_by("earlier"), job_object(kJob)));
  CHECK(belongs_to(owned_by("child"), job_object(kJobSet)));
  CHECK(!belongs_to(owned_by("child"), job_object(kJobSet, "metadata: {creationTimestamp: '2026-01-01T00:00:01Z'}")));
}

TEST_CASE("pods are selected by our labels, but a TrainJob's by those of its JobSet") {
  CHECK(pod_selector(job_object(kTfJob)).at("labelSelector") == "train/job=j,train/kind=TFJob");
  CHECK(pod_selector(job_object(kTrainJob)).at("labelSelector") ==
        "jobset.sigs.k8s.io/jobset-name=j,jobset.sigs.k8s.io/replicatedjob-name=node");
}

TEST_CASE("the main container is the annotated one, or else the first") {
  const auto pod = yaml("spec: {containers: [{name: proxy}, {name: main}]}");
  CHECK(main_container(pod) == "proxy");
  CHECK(main_container(patched(pod, "metadata: {annotations: {kubectl.kubernetes.io/default-container: main}}")) ==
        "main");
}

}  // namespace
}  // namespace train::k8s::mock
