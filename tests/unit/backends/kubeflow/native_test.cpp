#include "unit/support/native.hpp"
#include "unit/support/testing.hpp"

namespace train::cli {
namespace {

std::string kubeflow_file(const std::string& version, const std::string& kind, const std::string& spec) {
  const std::string pod = "template: {spec: {containers: [{name: c, image: i, command: [a, j-master-0]}]}}";
  return "apiVersion: " + version + "\nkind: " + kind + "\nmetadata: {name: j}\nspec: " + replace_all(spec, "POD", pod);
}

std::string train_job_file(const std::string& spec) {
  return kubeflow_file("trainer.kubeflow.org/v1alpha1", "TrainJob", spec);
}

}  // namespace

TEST_CASE("the operator's jobs are read in each API version") {
  check_conversion(GENERATE(values<Conversion>({
      {.file = kubeflow_file("kubeflow.org/v1", "TFJob", "{tfReplicaSpecs: {PS: {replicas: 2, POD}, master: {POD}}}"),
       .job = "{framework: tensorflow, tfMaster: true, maxRestarts: null, roles: {chief: {replicas: 1}, ps: {replicas: "
              "2}}}"},
      {.file = kubeflow_file("kubeflow.org/v1alpha1", "TFJob",
                             "{replicaSpecs: [{tfReplicaType: WORKER, replicas: 2, POD}]}"),
       .job = "{roles: {worker: {replicas: 2}}}"},
      {.file = kubeflow_file("kubeflow.org/v1beta2", "PyTorchJob",
                             "{backoffLimit: 2, pytorchReplicaSpecs: {Master: {POD}, Worker: {POD}}}"),
       .job = "{framework: pytorch, maxRestarts: 2, success: chief}",
       .command = "exec a \"$MASTER_ADDR\""},
      {.file =
           kubeflow_file("kubeflow.org/v1", "PyTorchJob", "{nprocPerNode: '4', pytorchReplicaSpecs: {Worker: {POD}}}"),
       .job = "{env: {PET_NPROC_PER_NODE: '4'}}"},
      {.file = kubeflow_file("kubeflow.org/v1", "JAXJob", "{jaxReplicaSpecs: {Worker: {POD}}}"),
       .command = "export PROCESS_ID=\"$TRAIN_RANK\""},
      {.file = kubeflow_file("kubeflow.org/v1", "JAXJob", "{jaxReplicaSpecs: {Master: {POD}}}"),
       .message = "job.yaml:4: Master: unknown key",
       .is_refused = true},
  })));
}

TEST_CASE("a TrainJob is its trainer and its patches") {
  const std::string trainer =
      "runtimeRef: {name: torch-distributed}, trainer: {image: i, numNodes: 2, command: [torchrun, a.py], "
      "numProcPerNode: 4}";
  const std::string patched = "{overlay: {spec: {serviceAccountName: s}}}";
  check_conversion(GENERATE_COPY(values<Conversion>({
      {.file = train_job_file("{" + trainer + "}"),
       .job = "{framework: pytorch, nprocPerNode: 4, roles: {worker: {replicas: 2}}}"},
      {.file =
           train_job_file("{" + trainer + ", podSpecOverrides: [{targetJobs: [{name: node}], serviceAccountName: s}]}"),
       .job = patched},
      {.file = train_job_file("{" + trainer +
                              ", podTemplateOverrides: [{targetJobs: [{name: node}], spec: {serviceAccountName: s}}]}"),
       .job = patched},
      {.file = train_job_file(
           "{" + trainer +
           ", runtimePatches: [{manager: m, trainingRuntimeSpec: {template: {spec: "
           "{replicatedJobs: [{name: node, template: {spec: {template: {spec: {serviceAccountName: s}}}}}]}}}}]}"),
       .job = patched},
      {.file = train_job_file("{runtimeRef: {name: torch-distributed}}"),
       .flags = {"--backend=kubernetes"},
       .message = "give --image",
       .is_refused = true},
      {.file = train_job_file("{runtimeRef: {name: deepspeed-distributed}}"),
       .message = "needs MPI",
       .is_refused = true},
  })));
}

}  // namespace train::cli
