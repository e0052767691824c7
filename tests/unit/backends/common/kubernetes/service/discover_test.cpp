#include "unit/backends/common/kubernetes/render/manifests.hpp"
#include "unit/backends/common/kubernetes/service/scripted_cluster.hpp"

namespace train {
namespace {

const std::string kSpotJob = kPlainJob + "spot: true";
const std::string kRestartingJob = kPlainJob + "maxRestarts: 1\nroles: {worker: {replicas: 2}}";
const std::string kTwoShapeJob = kPlainJob + "roles: {chief: {cpu: 1}, worker: {cpu: 2}}";

}  // namespace

TEST_CASE("a job that depends on nothing in the cluster asks only for its namespace") {
  ScriptedCluster cluster("kubernetes");
  cluster.plan(kPlainJob);
  REQUIRE(cluster.world.transport.requests().size() == 1);
  CHECK(cluster.world.transport.requests()[0].url == "https://cluster.test/api/v1/namespaces/ns");
}

TEST_CASE("the cloud is detected from the server's address, a node or the version") {
  struct Row {
    std::string server = "https://cluster.test";
    std::string node = "{}";
    std::string version = "v1.34.0";
    std::string message;
  };
  const std::vector<Row> rows{
      {.server = "https://prod.hcp.eastus.azmk8s.io", .message = "the cluster is on AKS (--cloud aks)"},
      {.node = "spec: {providerID: 'aws:///zone/i-1'}", .message = "the cluster is on EKS (--cloud eks)"},
      {.node = "metadata: {labels: {kubernetes.azure.com/role: agent}}",
       .message = "the cluster is on AKS (--cloud aks)"},
      {.version = "v1.34.0-gke.100", .message = "the cluster is on GKE (--cloud gke)"},
      {.node = "{spec: {providerID: 'gce://p/z/n'}, metadata: {labels: {kubernetes.io/os: linux}}}",
       .message = "without --cloud, --spot allows spot nodes but does not require them"},
      {.message = "without --cloud, --spot allows spot nodes but does not require them"},
  };
  for (const auto& row : rows) {
    ScriptedCluster cluster("kubernetes", {}, row.server);
    cluster.add(k8s::kNode, "node", row.node);
    cluster.answer("/version", "gitVersion: " + row.version);
    cluster.plan(kSpotJob);
    CHECK(cluster.messages() == row.message);
  }
}

TEST_CASE("the detected cloud shapes the job, also for a user who may not list nodes") {
  ScriptedCluster cluster("kubernetes");
  cluster.forbid("list nodes");
  cluster.answer("/version", "gitVersion: v1.34.0-gke.100");
  CHECK(pod_spec_in(cluster.plan(kSpotJob).plan)["nodeSelector"].has("cloud.google.com/gke-spot"));
}

TEST_CASE("what a flag says is not detected") {
  ScriptedCluster cluster("kubernetes", {{"cloud", "none"}, {"pod-security", "baseline"}});
  cluster.plan(kSpotJob);
  CHECK(cluster.world.transport.requests().empty());
}

TEST_CASE("a job that prefers a JobSet gets one if the cluster has it, and else a Job") {
  for (const auto* backend : {"kubernetes", "gke-tpu"}) {
    CAPTURE(backend);
    ScriptedCluster cluster(backend);
    CHECK(cluster.plan(kRestartingJob).plan.body["kind"].text() == "Job");
    CHECK(contains(cluster.messages(), "this cluster has no JobSet, so a Job is used instead"));

    cluster.install(k8s::kJobSet);
    CHECK(cluster.plan(kRestartingJob).plan.body["kind"].text() == "JobSet");
  }
}

TEST_CASE("a job that needs a JobSet is refused by a cluster without it") {
  const std::vector<MessageCase> rows{
      {kTwoShapeJob, {}, "its roles differ in size, image or program"},
      {kPlainJob, {{"workload", "jobset"}}, "--workload asks for one"},
  };
  for (const auto& row : rows) {
    ScriptedCluster cluster("kubernetes", row.settings);
    const auto error = refusal([&] { cluster.plan(row.job); });
    CHECK(cut(error, " | ").first == "this cluster has no JobSet, which the job needs: " + row.expected);
  }
}

TEST_CASE("a missing queue or PVC is a warning at submit") {
  ScriptedCluster cluster("kubernetes");
  cluster.plan(kPlainJob + "queue: q\nmounts: [{source: pvc://data, path: /data}]");
  CHECK(contains(cluster.messages(), "--queue has no effect: this cluster has no Kueue"));
  CHECK(contains(cluster.messages(),
                 "the PVC data does not exist, and the job cannot start until that is fixed; create it, or give "
                 "--new-share data"));
}

TEST_CASE("a submit prints the manifest for an S3 mount once, and not at all if its PVC exists") {
  ScriptedCluster cluster("kubernetes");
  std::size_t expected = 1;
  SECTION("the PVC is missing") {}
  SECTION("the PVC cannot be read") { cluster.forbid("get persistentvolumeclaims"); }
  SECTION("the PVC exists") {
    cluster.add(k8s::kPvc, "s3-b");
    expected = 0;
  }
  cluster.plan(kPlainJob + "mounts: [{source: s3://b/x, path: /x}, {source: s3://b/y, path: /y}]");

  const auto manifests = split(cluster.messages(), "bucketName: b").size() - 1;
  CHECK(manifests == expected);
}

TEST_CASE("a restricted namespace is found by its label, or by a refused pod") {
  ScriptedCluster cluster("kubernetes");
  SECTION("its label") {
    cluster.answer("/api/v1/namespaces/ns", "metadata: {labels: {pod-security.kubernetes.io/enforce: restricted}}");
  }
  SECTION("a refused pod") {
    cluster.forbid("get namespaces");
    cluster.reject(R"("kind":"Pod")", 403, R"(violates PodSecurity "restricted:latest")");
  }
  CHECK(pod_spec_in(cluster.plan(kPlainJob).plan)["securityContext"]["runAsNonRoot"].is_true());
  CHECK(contains(cluster.messages(), "the namespace enforces the restricted Pod Security Standard"));
}

TEST_CASE("where a warning is all that the user can find out, pods keep the image's user") {
  ScriptedCluster cluster("kubernetes");
  cluster.forbid("get namespaces");
  cluster.forbid("create pods");
  cluster.warn(R"(299 - "would violate PodSecurity \"restricted:latest\": runAsNonRoot != true")");

  CHECK(!pod_spec_in(cluster.plan(kPlainJob).plan).has("securityContext"));
  CHECK(contains(cluster.messages(), "this job cannot start without --pod-security restricted"));
  CHECK(!contains(cluster.messages(), "the cluster says"));
}

TEST_CASE("pods stay as they are where the namespace only warns, or OpenShift chooses their user and group") {
  ScriptedCluster cluster("kubernetes");
  cluster.forbid("get namespaces");
  cluster.warn(R"(299 - "would violate PodSecurity \"restricted:latest\"")");
  CHECK(!pod_spec_in(cluster.plan(kPlainJob).plan).has("securityContext"));

  cluster.forbid("create pods");
  cluster.answer("/apis/security.openshift.io", "{}");
  CHECK(!pod_spec_in(cluster.plan(kPlainJob + "scratch: [{size: 1Gi, path: /s}]").plan).has("securityContext"));
}

}  // namespace train
