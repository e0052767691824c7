#include "unit/backends/common/kubernetes/render/manifests.hpp"

namespace train {

TEST_CASE("a TensorFlow job is a TFJob") {
  const auto rendered = render_job_file("kubeflow", R"(
name: tf
image: img
framework: tensorflow
command: [run]
maxRunTime: 1h
ttl: 1d
roles: {chief: {}, worker: {}, ps: {}, evaluator: {}}
)");
  check_golden("kubeflow/tf_job.yaml", rendered.text());
}

TEST_CASE("a PyTorch job is a PyTorchJob") {
  const auto rendered = render_job_file("kubeflow", R"(
name: torch
image: img
framework: pytorch
maxRestarts: 2
roles: {chief: {}, worker: {replicas: 2}}
)");
  check_golden("kubeflow/pytorch_job.yaml", rendered.text());
}

TEST_CASE("a JAX job is a JAXJob") {
  const auto rendered = render_job_file("kubeflow", R"(
name: jax
image: img
framework: jax
command: [run]
roles: {worker: {replicas: 2}}
)");
  check_golden("kubeflow/jax_job.yaml", rendered.text());
}

TEST_CASE("an XGBoost job is an XGBoostJob, whose first worker is the Master") {
  const auto rendered = render_job_file("kubeflow", R"(
name: xgb
image: img
framework: xgboost
command: [run]
roles: {worker: {replicas: 2}}
)");
  check_golden("kubeflow/xgboost_job.yaml", rendered.text());
}

TEST_CASE("a PyTorchJob that waits for all ranks has only workers") {
  const auto job = kPlainJob + "framework: pytorch\nsuccess: all\nroles: {chief: {}, worker: {replicas: 2}}";
  const auto specs = render_job_file("kubeflow", job).plan.body["spec"]["pytorchReplicaSpecs"];
  CHECK(specs.members().size() == 1);
  CHECK(specs["Worker"]["replicas"].integer() == 3);
}

TEST_CASE("the restart policy survives what the job asks for, and keeps a failed pod where it can") {
  struct Row {
    std::string job;
    std::string restart_policy;
    std::string backoff_limit;
    std::string launcher_option;
  };
  // A shell that stays as its program's parent gets the launcher, and a lone command does not.
  const std::string shell = "shell: 'a; b'\n";
  const std::vector<Row> rows{
      {shell + "framework: jax", "Never", "", ""},
      {shell + "framework: jax\nspot: true", "ExitCode", "", "--signal-file /dev/termination-log --"},
      {shell + "framework: xgboost\nspot: true\nmaxRestarts: 2", "ExitCode", "", "--restarts 2 --signal-file"},
      {shell + "framework: pytorch\nqueue: q", "ExitCode", "0", ""},
      {shell + "framework: pytorch\nmaxRestarts: 1", "ExitCode", "0", "--restarts 1 --"},
      {shell + "framework: tensorflow\nmaxRestarts: 1", "Never", "", "--restarts 1 --"},
      {"command: [run]\nframework: pytorch\nmaxRestarts: 1", "OnFailure", "2", ""},
  };
  for (const auto& row : rows) {
    CAPTURE(row.job);
    const auto spec = render_job_file("kubeflow", "name: a\nimage: img\n" + row.job).plan.body["spec"];
    const auto& replicas = spec.members().back().second.members().front().second;
    CHECK(replicas["restartPolicy"].text() == row.restart_policy);
    CHECK(spec["runPolicy"]["backoffLimit"].text() == row.backoff_limit);
    const auto command = join(replicas["template"]["spec"]["containers"].first()["command"].texts(), " ");
    CHECK(contains(command, row.launcher_option));
  }
}

TEST_CASE("an operator's pods have a deadline of their own, which passes just after the job's") {
  const auto spec = render_job_file("kubeflow", kPlainJob + "maxRunTime: 60s").plan.body["spec"];
  CHECK(spec["runPolicy"]["activeDeadlineSeconds"].integer() == 60);
  CHECK(spec["tfReplicaSpecs"]["Chief"]["template"]["spec"]["activeDeadlineSeconds"].integer() == 62);
}

TEST_CASE("a PyTorchJob does not have torchrun start a process for each of the node's CPUs") {
  const std::vector<std::pair<std::string, std::string>> rows{
      {"", "1"},
      {"roles: {chief: {accelerator: {type: h100, count: 8}}}", "auto"},
      {"env: {PET_NPROC_PER_NODE: '4'}", "4"},
  };
  for (const auto& [job, expected] : rows) {
    const auto body = render_job_file("kubeflow", kPlainJob + "framework: pytorch\n" + job).plan.body;
    CHECK(body["spec"]["nprocPerNode"].text() == expected);
  }
}

TEST_CASE("what the Training Operator cannot do is reported") {
  const std::string two_roles = "roles: {chief: {}, worker: {}}\n";
  check_messages(
      "kubeflow", kPlainJob,
      {
          {"framework: pytorch\nroles: {chief: {}, ps: {}}", {}, "a PyTorchJob has no ps replicas"},
          {"framework: jax\nroles: {chief: {cpu: 1}, worker: {}}", {}, "this JAXJob has only workers"},
          {two_roles + "success: all", {}, "--success is ignored: this TFJob ends when its chief does"},
          {two_roles + "framework: jax\nsuccess: chief", {}, "this JAXJob ends when all its workers do"},
          {two_roles + "framework: pytorch", {}, "the other ranks are then stopped; --success all waits for them"},
          {two_roles + "maxRestarts: 1", {}, "a TFJob restarts only the replica that failed"},
          {"maxRunTime: 1h", {}, "checks --max-run-time only when a pod changes"},
          {"maxRunTime: 1h\nqueue: q", {}, "--max-run-time does not count the time in the queue"},
          {"spot: true", {}, "a TFJob fails when a running pod is evicted"},
          {"queue: q", {}, "if Kueue resumes it before its old pods are gone"},
          {"framework: jax\nspot: true", {}, "runs out of memory is restarted without limit"},
          {"framework: jax\nspot: true\nttl: 1d", {}, "--ttl does not remove a JAXJob whose program has failed"},
          {"framework: jax\nqueue: q", {}, "Training Operator 1.9.3 and earlier delete"},
          {"maxRestarts: 1", {}, "the operator deletes the failed replica's exit code and log"},
          {"roles: {worker: {replicas: 2}}", {}, "the cluster does not record which"},
          {two_roles + "env: {RANK: '0'}", {}, "the operator may set RANK too"},
          {"", {{"trainer-release", "2.1"}}, "--trainer-release is ignored: it is for --kubeflow-api v2"},
          {"", {{"trainer-runtime", "mine"}}, "--trainer-runtime is ignored: it is for --kubeflow-api v2"},
      });
}

TEST_CASE("restarts that the launcher makes are said to leave out an out-of-memory kill") {
  const std::string job = "name: a\nimage: img\nshell: 'prepare; run'\n";
  const std::string warning = "--max-restarts does not cover an out-of-memory kill";
  CHECK(contains(dry_run_messages("kubeflow", job + "maxRestarts: 1"), warning));
  CHECK(!contains(dry_run_messages("kubeflow", job), warning));
}

}  // namespace train
