#include <fmt/format.h>

#include <algorithm>

#include "core/base/digest.hpp"
#include "unit/backends/common/kubernetes/render/manifests.hpp"
#include "unit/backends/common/kubernetes/service/scripted_cluster.hpp"

namespace train {
namespace {

constexpr k8s::Kind kCsiDriverForDoctor{
    .name = "CSIDriver", .api_version = "storage.k8s.io/v1", .plural = "csidrivers", .namespaced = false};

std::string result_word(CheckResult::Result result) {
  if (result == CheckResult::Result::ok) return "ok";
  if (result == CheckResult::Result::unknown) return "unknown";
  return result == CheckResult::Result::warning ? "warning" : "FAILED";
}

// The checks whose subject starts with `subject`, each as "RESULT SUBJECT: DETAIL".
Strings doctor_lines(ScriptedCluster& cluster, const std::string& subject, const std::string& job = "") {
  Strings lines;
  for (const auto& check : cluster.service().doctor(spec_from_yaml("name: a\nimage: img\n" + job))) {
    const bool found_problem =
        check.result == CheckResult::Result::warning || check.result == CheckResult::Result::failure;
    CHECK(check.fix.empty() != found_problem);
    if (!check.subject.starts_with(subject)) continue;
    lines.push_back(fmt::format("{} {}: {}", result_word(check.result), check.subject, check.detail));
  }
  return lines;
}

void run_job_set_webhook(ScriptedCluster& cluster) {
  cluster.install(k8s::kJobSet);
  cluster.reject("targetReplicatedJobs", 403, R"(admission webhook "vjobset.kb.io" denied the request: invalid name)");
}

void run_trainer_webhook(ScriptedCluster& cluster) {
  run_job_set_webhook(cluster);
  cluster.install(k8s::kTrainJob);
  cluster.reject("absent\"}}", 403,
                 R"(admission webhook "validator.trainjob.trainer.kubeflow.org" denied the request: )"
                 "specified clusterTrainingRuntime must be created before the TrainJob is created");
}

}  // namespace

TEST_CASE("doctor passes a cluster that has all that a job needs, and changes nothing") {
  ScriptedCluster cluster("kubernetes");
  run_job_set_webhook(cluster);
  cluster.add(k8s::kNode, "node", "status: {allocatable: {cpu: '8', memory: 32Gi, nvidia.com/gpu: '2'}}");

  CHECK(doctor_lines(cluster, "") ==
        Strings{"ok login: https://cluster.test, context test", "ok namespace: ns", "ok operator: Job, JobSet",
                "ok rights: you have all the permissions that a job needs", "ok GPUs: 2 GPUs on 1 node"});
  for (const auto& write : cluster.writes()) CHECK(write.starts_with("dry-run "));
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

TEST_CASE("doctor does not take a CRD for a controller") {
  ScriptedCluster cluster("kubernetes");
  cluster.install(k8s::kJobSet);
  const std::string silent = " operator: the CRD of JobSet is installed, but no controller answered within 5s";
  CHECK(doctor_lines(cluster, "operator") == Strings{"warning" + silent});
  CHECK(doctor_lines(cluster, "operator", "maxRestarts: 1\nroles: {worker: {replicas: 2}}") ==
        Strings{"FAILED" + silent});

  const auto count_writes = [&](const char* verb) {
    return std::ranges::count_if(cluster.writes(), [&](const std::string& write) { return write.starts_with(verb); });
  };
  CHECK(count_writes("create JobSet/train-probe-") == 2);
  CHECK(count_writes("delete train-probe-") == 2);
}

TEST_CASE("doctor asks the controller of the kind that the job would be") {
  ScriptedCluster cluster("kubeflow");
  CHECK(doctor_lines(cluster, "operator") == Strings{"FAILED operator: the cluster has no TFJob and no TrainJob"});

  cluster.install(k8s::kPyTorchJob);
  CHECK(doctor_lines(cluster, "operator", "framework: jax") ==
        Strings{"FAILED operator: the cluster has no JAXJob and no TrainJob"});

  std::string expected = "ok operator: PyTorchJob";
  SECTION("its webhook answers") {
    cluster.reject("misnamed", 403,
                   R"(admission webhook "validator.pytorchjob.training-operator.kubeflow.org" denied the request)");
  }
  SECTION("another webhook answers first, and it writes a status") {
    cluster.reject("misnamed", 403, R"(admission webhook "vpytorchjob.kb.io" denied the request)");
    cluster.on_create(
        [](Value& object) { object.slot("status").set("conditions", List(1, Map{{"type", "Created"}})); });
  }
  SECTION("its webhook is down") {
    cluster.reject("misnamed", 500, "failed calling webhook: no endpoints");
    expected = "FAILED operator: no PyTorchJob can be created: failed calling webhook: no endpoints";
  }
  SECTION("another webhook refuses") {
    cluster.reject("suspend", 403, R"(admission webhook "policy.test" denied the request: no kubeflow.org here)");
    expected =
        "unknown operator: PyTorchJob is installed, but its controller was not checked: cannot create PyTorchJob";
  }
  SECTION("the user could not delete a test job") {
    cluster.forbid("delete pytorchjobs");
    expected = "unknown operator: PyTorchJob is installed, but its controller was not checked: you may not delete";
  }
  CHECK(join(doctor_lines(cluster, "operator"), "\n").starts_with(expected));
}

TEST_CASE("doctor finds a missing Trainer runtime, also for a user who may not read runtimes") {
  ScriptedCluster cluster("kubeflow", {{"trainer-runtime", "absent"}});
  run_trainer_webhook(cluster);
  SECTION("an administrator") {}
  SECTION("a user") { cluster.forbid("get clustertrainingruntimes"); }
  CHECK(doctor_lines(cluster, "operator") == Strings{"ok operator: TrainJob", "ok operator: JobSet"});
  CHECK(doctor_lines(cluster, "runtime") ==
        Strings{"FAILED runtime: the ClusterTrainingRuntime absent does not exist"});
}

TEST_CASE("doctor checks that the LocalQueue exists and is active") {
  const k8s::Kind queue{.name = "LocalQueue", .api_version = "kueue.x-k8s.io/v1beta1", .plural = "localqueues"};
  ScriptedCluster cluster("kubernetes");
  cluster.answer("/apis/kueue.x-k8s.io", "preferredVersion: {groupVersion: kueue.x-k8s.io/v1beta1}");
  cluster.add(queue, "new");
  cluster.add(queue, "open", "status: {conditions: [{type: Active, status: 'True'}]}");
  cluster.add(queue, "shut", "status: {conditions: [{type: Active, status: 'False', message: it is stopped}]}");
  const StringMap rows{
      {"open", "ok queue: open"},
      {"typo", "FAILED queue: the LocalQueue typo does not exist"},
      {"new", "FAILED queue: the LocalQueue new exists, but Kueue has not picked it up"},
      {"shut", "FAILED queue: the LocalQueue shut is not active: it is stopped"},
  };
  for (const auto& [name, expected] : rows)
    CHECK(doctor_lines(cluster, "queue", "queue: " + name) == Strings{expected});

  cluster.forbid("get localqueues");
  CHECK(doctor_lines(cluster, "queue", "queue: open") ==
        Strings{"unknown queue: you may not check that the LocalQueue open exists"});
}

TEST_CASE("doctor checks the Secrets and keys of --secret") {
  const std::string job = "secrets: [A=keys/a, B=keys/b, C=nosuch/c]";
  ScriptedCluster cluster("kubernetes");
  cluster.add(k8s::kSecret, "keys", "data: {a: eA==}");
  CHECK(doctor_lines(cluster, "secret", job) ==
        Strings{"ok secret: keys/a", "FAILED secret: keys has no key b", "FAILED secret: nosuch does not exist"});

  cluster.forbid("get secrets");
  CHECK(doctor_lines(cluster, "secret", job).at(0) == "unknown secret: you may not check that keys exists");
}

TEST_CASE("doctor fails a restricted namespace only if a submit would not adapt to it") {
  const auto check = [](const SettingList& settings) {
    ScriptedCluster cluster("kubernetes", settings);
    cluster.reject(R"("kind":"Pod")", 403, R"(violates PodSecurity "restricted:latest")");
    return doctor_lines(cluster, "pod security");
  };
  CHECK(check({}) == Strings{"FAILED pod security: the namespace enforces the restricted standard"});
  CHECK(check({{"pod-security", "restricted"}}) == Strings{"ok pod security: restricted, so jobs do not run as root"});
}

TEST_CASE("a PVC and a Secret of one name are both checked, and a Secret once for each account") {
  ScriptedCluster cluster("kubernetes");
  cluster.add(k8s::kPvc, "data");
  cluster.add(k8s::kSecret, "data", "data: {azurestorageaccountname: " + to_base64("one") + "}");
  CHECK(doctor_lines(cluster, "storage secret", R"(
storageSecret: data
mounts:
- {source: "pvc://data", path: /a}
- {source: "https://one.file.core.windows.net/share", path: /b}
- {source: "https://two.file.core.windows.net/share", path: /c}
)") == Strings{"ok storage secret: data", "FAILED storage secret: the Secret data is for the account 'one', not two"});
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

TEST_CASE("doctor names the commands that a missing permission on pods rules out") {
  ScriptedCluster cluster("kubernetes");
  cluster.forbid("get pods/exec");

  CHECK(
      doctor_lines(cluster, "rights") ==
      Strings{"ok rights: you have all the permissions that a job needs",
              "warning rights: you may not get pods/exec, which exec, top, port-forward and pvc:// use, and cancel to "
              "keep logs"});
}

TEST_CASE("what the user may not read is unknown to doctor") {
  ScriptedCluster cluster("kubernetes");
  for (const auto* permission : {"get namespaces", "list nodes", "get persistentvolumeclaims"}) {
    cluster.forbid(permission);
  }

  CHECK(doctor_lines(cluster, "namespace") == Strings{"unknown namespace: you may not check that ns exists"});
  CHECK(doctor_lines(cluster, "GPUs") == Strings{"unknown GPUs: you may not list nodes"});
  CHECK(doctor_lines(cluster, "claim", "mounts: [{source: pvc://data, path: /data}]") ==
        Strings{"unknown claim: you may not check that data exists"});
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
      {"jobDir: pvc://out/run", {}, "FAILED claim: the PVC out does not exist"},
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
