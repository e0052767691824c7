#include "unit/backends/common/kubernetes/render/manifests.hpp"
#include "unit/backends/common/kubernetes/service/scripted_cluster.hpp"

namespace train {
namespace {

const std::string kChiefLedJob = kPlainJob + "roles: {chief: {}, worker: {replicas: 2}}\n";
const std::string kJobWithServer = kPlainJob + "roles: {worker: {}, ps: {}}\n";

}  // namespace

TEST_CASE("before Kubernetes 1.31, a job that ends with its chief is a JobSet") {
  const StringMap rows{{"v1.28.9", "JobSet"}, {"v1.30.4-eks-a737599", "JobSet"}, {"v1.31.0", "Job"}, {"odd", "Job"}};
  for (const auto* backend : {"kubernetes", "gke-tpu"}) {
    for (const auto& [version, kind] : rows) {
      CAPTURE(backend, version);
      ScriptedCluster cluster(backend);
      cluster.install(k8s::kJobSet);
      cluster.answer("/version", "gitVersion: " + version);
      CHECK(cluster.plan(kChiefLedJob).plan.body["kind"].text() == kind);
    }
  }
}

TEST_CASE("before Kubernetes 1.31 and without JobSet, a job with parameter servers is refused with the way out") {
  ScriptedCluster cluster("kubernetes");
  cluster.answer("/version", "gitVersion: v1.30.1");
  CHECK(refusal([&] { cluster.plan(kJobWithServer); }) ==
        "stopping the parameter servers at the end requires a Job's successPolicy (Kubernetes 1.31 or later), and this "
        "cluster runs v1.30.1 | install JobSet and give --workload jobset, or use --backend kubeflow");
}

TEST_CASE("a Job whose success policy is refused or dropped stays in the cluster only if it can end") {
  ScriptedCluster cluster("kubernetes");
  const bool is_refused = GENERATE(true, false);
  if (is_refused) {
    cluster.reject("successPolicy", 400, R"(strict decoding error: unknown field "spec.successPolicy")");
  } else {
    cluster.on_create([](Value& object) { object.slot("spec").erase("successPolicy"); });
  }

  SECTION("with parameter servers") {
    const auto planned = cluster.plan(kJobWithServer);
    const std::string expected = "this cluster does not support it | install JobSet";
    CHECK(contains(refusal([&] { cluster.service().validate(planned.plan); }), expected));
    CHECK(contains(refusal([&] { cluster.service().create(planned.job, planned.plan); }), expected));
    CHECK(cluster.stored(k8s::kJob, "a").is_null());
  }
  SECTION("without") {
    cluster.answer("/version", "gitVersion: v1.29.1");
    const auto planned = cluster.plan(kChiefLedJob);
    cluster.service().create(planned.job, planned.plan);
    CHECK(cluster.stored(k8s::kJob, "a")["spec"]["completions"].text() == "3");
    CHECK(contains(cluster.messages(), "this job waits for all its replicas"));
  }
}

}  // namespace train
