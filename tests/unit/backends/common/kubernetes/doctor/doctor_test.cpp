#include <fmt/format.h>

#include "core/base/digest.hpp"
#include "unit/backends/common/kubernetes/render/manifests.hpp"
#include "unit/backends/common/kubernetes/service/scripted_cluster.hpp"

namespace train {
namespace {

constexpr k8s::Kind kCsiDriverForDoctor{
    .name = "CSIDriver", .api_version = "storage.k8s.io/v1", .plural = "csidrivers", .namespaced = false};

std::string result_word(CheckResult::Result result) {
  if (result == CheckResult::Result::ok) return "ok";
  return result == CheckResult::Result::warning ? "warning" : "FAILED";
}

// The checks whose subject starts with `subject`, each as "RESULT SUBJECT: DETAIL".
Strings doctor_lines(ScriptedCluster& cluster, const std::string& subject, const std::string& job = "") {
  Strings lines;
  for (const auto& check : cluster.service().doctor(spec_from_yaml("name: a\nimage: img\n" + job))) {
    // Only a check that passed may lack a fix.
    CHECK(check.fix.empty() == (check.result == CheckResult::Result::ok));
    if (!check.subject.starts_with(subject)) continue;
    lines.push_back(fmt::format("{} {}: {}", result_word(check.result), check.subject, check.detail));
  }
  return lines;
}

}  // namespace

TEST_CASE("doctor passes a cluster that has all that a job needs, and changes nothing") {
  ScriptedCluster cluster("kubernetes");
  cluster.install(k8s::kJobSet);
  cluster.add(k8s::kNode, "node", "status: {allocatable: {cpu: '8', memory: 32Gi, nvidia.com/gpu: '2'}}");

  CHECK(doctor_lines(cluster, "") ==
        Strings{"ok login: https://cluster.test, context test", "ok namespace: ns", "ok operator: Job, JobSet",
                "ok rights: you have all the permissions that a job needs", "ok GPUs: 2 GPUs on 1 node"});
  CHECK(cluster.writes().empty());
}

TEST_CASE("a missing JobSet fails doctor only if the job needs one") {
  const std::vector<std::pair<std::string, std::string>> rows{
      {"", "warning"},
      {"roles: {chief: {}, worker: {}}", "warning"},
      {"roles: {chief: {cpu: 1}, worker: {cpu: 2}}", "FAILED"},
      {"tpu: {type: v5litepod-16}", "warning"},
      {"tpu: {type: v5litepod-16, slices: 2}", "FAILED"},
  };
  ScriptedCluster cluster("gke-tpu");
  for (const auto& [job, result] : rows) {
    CAPTURE(job);
    CHECK(doctor_lines(cluster, "operator", job) == Strings{result + " operator: the cluster has no JobSet"});
  }
}

TEST_CASE("doctor names the Kubeflow kinds that the cluster has") {
  ScriptedCluster cluster("kubeflow");
  CHECK(doctor_lines(cluster, "operator") == Strings{"FAILED operator: the cluster has no TFJob or similar CRD"});

  cluster.install(k8s::kTrainJob);
  CHECK(doctor_lines(cluster, "operator") == Strings{"ok operator: TrainJob"});
}

TEST_CASE("doctor warns of missing TPUs only for a job that asks for them") {
  const std::string tpu_job = "tpu: {type: v5litepod-4}";
  ScriptedCluster cluster("gke-tpu");
  cluster.add(k8s::kNode, "cpu-node");
  CHECK(doctor_lines(cluster, "TPUs").empty());
  CHECK(doctor_lines(cluster, "TPUs", tpu_job) == Strings{"warning TPUs: no node offers google.com/tpu"});

  cluster.add(k8s::kNode, "tpu-node", "status: {allocatable: {google.com/tpu: '4'}}");
  CHECK(doctor_lines(cluster, "TPUs", tpu_job) == Strings{"ok TPUs: 4 chips"});
}

TEST_CASE("doctor tells required permissions from optional ones") {
  ScriptedCluster cluster("kubernetes");
  for (const auto* permission : {"patch jobs", "get pods/log", "list events"}) cluster.forbid(permission);

  CHECK(doctor_lines(cluster, "rights") ==
        Strings{"FAILED rights: you may not patch jobs, get pods/log",
                "warning rights: you may not list events, which --secret and diagnoses use"});
}

TEST_CASE("doctor does not fail what the user may not read") {
  ScriptedCluster cluster("kubernetes");
  for (const auto* permission : {"get namespaces", "list nodes", "get persistentvolumeclaims"}) {
    cluster.forbid(permission);
  }

  CHECK(doctor_lines(cluster, "namespace") == Strings{"ok namespace: ns (you may not check that it exists)"});
  CHECK(doctor_lines(cluster, "GPUs") == Strings{"ok GPUs: not checked: you may not list nodes"});
  CHECK(doctor_lines(cluster, "claim", "mounts: [{source: pvc://data, path: /data}]").empty());
}

TEST_CASE("doctor reports each thing that a target needs and the cluster lacks") {
  const std::vector<MessageCase> rows{
      {"", {{"k8s-service-account", "trainer"}}, "FAILED service account: trainer does not exist"},
      {"", {{"image-pull-secret", "registry"}}, "FAILED secret: registry does not exist"},
      {"", {{"namespace", "typo"}}, "FAILED namespace: typo does not exist"},
      {"queue: q", {}, "FAILED queue: Kueue is not installed"},
      {"scratch: [{size: 1Gi, path: /s}]", {}, "FAILED scratch: the cluster has no default StorageClass"},
      {"mounts: [{source: gs://b, path: /b}]",
       {},
       "FAILED storage driver: gcsfuse.csi.storage.gke.io is not installed"},
      {"mounts: [{source: s3://b, path: /b}]", {}, "FAILED claim: the PVC s3-b does not exist"},
      {"map: {gs://b: pvc://data}", {}, "FAILED claim: the PVC data does not exist"},
      {"roles: {chief: {cpu: 9}}", {}, "warning size: no node has enough CPUs and memory for a chief"},
      {"roles: {chief: {accelerator: {count: 1}}}", {}, "warning GPUs: no node offers nvidia.com/gpu"},
  };
  for (const auto& row : rows) {
    ScriptedCluster cluster("kubernetes", row.settings);
    cluster.add(k8s::kNode, "node", "status: {allocatable: {cpu: '8', memory: 32Gi}}");
    const auto lines = doctor_lines(cluster, "", row.job);
    CAPTURE(row.expected, lines);
    CHECK(contains(lines, row.expected));
  }
}

TEST_CASE("doctor checks once that a storage Secret is for the mounts' account") {
  const std::string job = R"(
storageSecret: key
mounts:
- {source: "https://acct.file.core.windows.net/one", path: /one}
- {source: "https://acct.file.core.windows.net/two", path: /two}
)";
  const std::string driver = "ok storage driver: file.csi.azure.com";
  ScriptedCluster cluster("kubernetes");
  cluster.add(kCsiDriverForDoctor, "file.csi.azure.com");
  CHECK(doctor_lines(cluster, "storage", job) ==
        Strings{driver, "FAILED storage secret: the Secret key does not exist"});

  cluster.add(k8s::kSecret, "key", "data: {azurestorageaccountname: " + to_base64("other") + "}");
  CHECK(doctor_lines(cluster, "storage", job) ==
        Strings{driver, "FAILED storage secret: the Secret key is for the account 'other', not acct"});

  cluster.add(k8s::kSecret, "key", "data: {azurestorageaccountname: " + to_base64("acct\n") + "}");
  CHECK(doctor_lines(cluster, "storage", job) == Strings{driver, "ok storage secret: key"});
}

TEST_CASE("doctor does not miss a PVC or a Secret that a submit would create") {
  ScriptedCluster cluster("kubernetes", {{"new-share", "data"}, {"copy-storage-key", "true"}});
  const std::string job =
      "mounts: [{source: pvc://data, path: /a}, {source: 'https://acct.file.core.windows.net/one', path: /b}]";
  CHECK(doctor_lines(cluster, "claim", job).empty());
  CHECK(doctor_lines(cluster, "storage secret", job).empty());
}

}  // namespace train
