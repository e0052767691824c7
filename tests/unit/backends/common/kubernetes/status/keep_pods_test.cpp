#include "backends/common/kubernetes/status/keep_pods.hpp"

#include "core/document/json.hpp"
#include "core/os/time_limit.hpp"
#include "unit/backends/common/kubernetes/mock_cluster.hpp"
#include "unit/support/testing.hpp"

namespace train::k8s::mock {
namespace {

TEST_CASE_METHOD(Cluster, "a pod that has a log is given to the job and a deadline, and one that has none is left") {
  serve(kPod, {running_pod(0), unscheduled_pod(1)});
  stop_and_keep_pods(api, job_object(kJob));

  REQUIRE(writes().size() == 1);
  CHECK(writes()[0].starts_with("PATCH pods/j-0 "));
  CHECK(contains(writes()[0], R"("batch.kubernetes.io/controller-uid":null)"));
  CHECK(contains(writes()[0],
                 R"("ownerReferences":[{"apiVersion":"batch/v1","kind":"Job","name":"j","uid":"job-uid"}])"));
  CHECK(contains(writes()[0], R"("activeDeadlineSeconds":1)"));
}

constexpr const char* kTracked = "metadata: {finalizers: [batch.kubernetes.io/job-tracking]}";

TEST_CASE_METHOD(Cluster, "it returns once the Job controller has let go of each pod that is kept") {
  const std::vector<List> looks{
      {running_pod(0, kTracked), running_pod(1, kTracked), unscheduled_pod(2, kTracked)},
      {running_pod(0, kTracked), running_pod(1, kTracked), unscheduled_pod(2, kTracked)},
      {running_pod(0), running_pod(1, kTracked), unscheduled_pod(2, kTracked)},
      {running_pod(0), running_pod(1), unscheduled_pod(2, kTracked)},
  };
  std::size_t next = 0;
  replies["GET " + api.path(kPod)] = [&](const SentRequest&) {
    return Response{.status = 200, .body = to_json(Map{{"items", looks.at(next++)}})};
  };
  stop_and_keep_pods(api, job_object(kJob));

  CHECK(next == looks.size());
}

TEST_CASE_METHOD(Cluster, "a Job controller that does not let go is not given the time to replace the pods") {
  serve(kPod, {running_pod(0, kTracked), running_pod(1, kTracked)});
  stop_and_keep_pods(api, job_object(kJob));

  CHECK(count_lists(kPod) > 2);
  CHECK(clock.elapsed() <= Milliseconds(500));
}

TEST_CASE_METHOD(Cluster, "neither a slow patch nor a failing server makes the wait for the controller longer") {
  const int status = GENERATE(400, 429, 503);
  serve(kPod, {running_pod(0, kTracked)});
  replies["PATCH " + api.path(kPod, "j-0")] = [&](const SentRequest&) {
    clock.advance(Milliseconds(300));
    replies["GET " + api.path(kPod)] = [&](const SentRequest&) { return refusal_reply(status); };
    return Response{.status = 200, .body = "{}"};
  };
  stop_and_keep_pods(api, job_object(kJob));

  CHECK(count_lists(kPod) > 1);
  CHECK(clock.elapsed() <= Milliseconds(500));
}

TEST_CASE_METHOD(Cluster, "the user's own time limit still counts during the wait for the controller") {
  serve(kPod, {running_pod(0, kTracked)});
  const TimeLimit limit(clock, Milliseconds(100));
  CHECK_THROWS_WITH(stop_and_keep_pods(api, job_object(kJob)), "--timeout expired");
  CHECK(clock.elapsed() == Milliseconds(100));
}

TEST_CASE_METHOD(Cluster, "a TrainJob's Jobs are told not to replace the pods that were taken from them") {
  serve(kJob, List(1, job_object(kJob, "metadata: {name: j-node-0}")));
  serve(kPod, List(1, unscheduled_pod(0)));
  stop_and_keep_pods(api, job_object(kTrainJob));
  CHECK(writes().empty());

  serve(kPod, List(1, running_pod(0)));
  stop_and_keep_pods(api, job_object(kTrainJob));
  REQUIRE(writes().size() == 2);
  CHECK(writes()[1].starts_with("PATCH jobs/j-node-0 "));
  CHECK(contains(writes()[1], R"("parallelism":0)"));
}

TEST_CASE_METHOD(Cluster, "a user who may not patch pods is told that their logs go") {
  serve(kPod, {running_pod(0), running_pod(1)});
  replies["PATCH " + api.path(kPod, "j-0")] = [](const SentRequest&) { return refusal_reply(403); };
  stop_and_keep_pods(api, job_object(kJob));

  CHECK(reporter.lines.size() == 1);
  CHECK(contains(reporter.lines.at(0), "requires permission to patch pods"));
}

}  // namespace
}  // namespace train::k8s::mock
