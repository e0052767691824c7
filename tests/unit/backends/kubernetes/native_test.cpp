#include "unit/support/native.hpp"
#include "unit/support/testing.hpp"

namespace train::cli {
namespace {

// Each part is text for a map in braces, and ends in a comma unless it is empty.
std::string native_job(const std::string& container, const std::string& pod = "", const std::string& job = "") {
  return "apiVersion: batch/v1\nkind: Job\nmetadata: {name: j}\nspec: {" + job + " template: {spec: {" + pod +
         " containers: [{" + container + " name: c, image: i}]}}}\n";
}

const Strings kAwayFromCluster{"--backend=vertex"};

}  // namespace

TEST_CASE("a Job's fields reach the job") {
  check_conversion(GENERATE(values<Conversion>({
      {.file = native_job("args: [a],"), .job = "{name: j, image: i, command: null, args: [a], maxRestarts: 6}"},
      {.file = native_job("", "", "parallelism: 3, backoffLimit: 2147483647, activeDeadlineSeconds: 60,"),
       .job = "{roles: {worker: {replicas: 3}}, maxRestarts: 100000, maxRunTime: 1m}"},
      {.file = native_job("", "", "backoffLimitPerIndex: 1, backoffLimit: 2147483647,"), .job = "{maxRestarts: 1}"},
      {.file = native_job("command: [a, $(X), $$(X), $(Y)], env: [{name: X, value: x}],"),
       .job = "{command: [a, x, $(X), $(Y)], env: {X: x}}"},
      {.file = native_job("command: [a, $(X)], env: [{name: X, value: x}],"),
       .flags = {"--env=X=y"},
       .job = "{command: [a, y]}"},
      {.file = native_job("command: [a, j-0.s.default.svc:1],", "subdomain: s,"), .command = "\"$MASTER_ADDR\":1"},
      {.file = native_job("env: [{name: HF_TOKEN, value: hunter2}],"), .job = "{env: null, secrets: [HF_TOKEN]}"},
      {.file = native_job("env: [{name: K, valueFrom: {secretKeyRef: {name: s, key: k}}}],"),
       .job = "{secrets: [K=s/k]}"},
      {.file = native_job("resources: {limits: {memory: 2Gi, nvidia.com/gpu: 2}, requests: {cpu: 500m}},"),
       .job = "{roles: {chief: {replicas: 1, cpu: 500m, memory: 2Gi, accelerator: {count: 2}}}, overlay: null}"},
      {.file = native_job("", "hostIPC: true,"), .job = "{overlay: {spec: {hostIPC: true}}}"},
      {.file = native_job("volumeMounts: [{name: v, mountPath: /d, subPath: a, readOnly: true}],",
                          "volumes: [{name: v, persistentVolumeClaim: {claimName: p}}],"),
       .job = "{mounts: [{source: 'pvc://p/a', path: /d, readOnly: true}]}"},
  })));
}

TEST_CASE("away from a cluster, what only a pod can have is named") {
  const auto with_claim = native_job("volumeMounts: [{name: v, mountPath: /d}],",
                                     "volumes: [{name: v, persistentVolumeClaim: {claimName: p}}],");
  check_conversion(GENERATE_COPY(values<Conversion>({
      {.file = native_job("", "hostIPC: true,"),
       .flags = kAwayFromCluster,
       .job = "{overlay: null}",
       .message = "job.yaml:4: hostIPC is ignored"},
      {.file = with_claim, .flags = kAwayFromCluster, .message = "--map pvc://p=LOCATION"},
      {.file = with_claim,
       .flags = {"--backend=vertex", "--map=pvc://p=gs://b", "--strict"},
       .job = "{mounts: [{source: 'pvc://p', path: /d}]}"},
      {.file = native_job("", "initContainers: [{name: a, image: i}],"),
       .flags = kAwayFromCluster,
       .message = "move its commands to --setup",
       .is_refused = true},
  })));
}

TEST_CASE("a manifest that is not one job is refused with the cause") {
  const auto [file, message] = GENERATE(table<std::string, std::string>({
      {native_job("") + "---\n" + native_job(""), "job.yaml:6: the file holds two jobs"},
      {native_job("comand: [a],"), "job.yaml:4: comand: unknown key"},
      {native_job("", "", "completions: 5,"), "only 1 at a time"},
      {native_job("args: ['{{ .Values.rate }}'],"), "job.yaml:4: this is a template"},
      {"apiVersion: kubeflow.org/v2beta1\nkind: MPIJob\n", "an MPIJob needs MPI"},
      {"apiVersion: v1\nkind: Service\n", "the file holds no job, only: Service"},
      {"apiVersion: batch.volcano.sh/v1alpha1\nkind: Job\n", "not that of batch.volcano.sh/v1alpha1"},
  }));
  check_conversion({.file = file, .message = message, .is_refused = true});
}

TEST_CASE("a JobSet's Jobs become roles, each with its own overlay") {
  check_conversion({.file = R"(
apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata: {name: j}
spec:
  failurePolicy: {maxRestarts: 2}
  replicatedJobs:
  - {name: leader, template: {spec: {template: {spec: {hostIPC: true, containers: &same [{name: c, image: i}]}}}}}
  - {name: rest, replicas: 2, template: {spec: {parallelism: 2, template: {spec: {containers: *same}}}}}
)",
                    .job = "{image: i, maxRestarts: 2, success: all, roles: {chief: {replicas: 1, overlay: {spec: "
                           "{hostIPC: true}}}, worker: {replicas: 4}}}"});
}

}  // namespace train::cli
