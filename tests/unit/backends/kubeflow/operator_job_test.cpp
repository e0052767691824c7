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
          {two_roles + "env: {RANK: '0'}", {}, "the operator may set RANK too"},
          {"", {{"trainer-release", "2.1"}}, "--trainer-release is ignored: it is for --kubeflow-api v2"},
          {"", {{"trainer-runtime", "mine"}}, "--trainer-runtime is ignored: it is for --kubeflow-api v2"},
      });
}

}  // namespace train
