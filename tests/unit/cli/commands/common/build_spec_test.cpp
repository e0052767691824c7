#include "core/document/document.hpp"
#include "core/document/json.hpp"
#include "unit/support/command_line.hpp"
#include "unit/support/testing.hpp"

namespace train::cli {

TEST_CASE("a flag overrides the config, which overrides the target") {
  TestShell shell;
  shell.sandbox.write(".config/train/config.yaml",
                      "default: t\ntargets:\n  t: {image: t, queue: t, ttl: 1h, env: [A=t, B=t]}\n");
  shell.sandbox.write("job.yaml", "apiVersion: train/v1\nshell: x\nimage: c\nqueue: c\nenv: {B: c}\n");
  const auto spec = shell.spec({"--config=job.yaml", "--image=f"});
  CHECK(spec["image"].text() == "f");
  CHECK(spec["queue"].text() == "c");
  CHECK(spec["ttl"].text() == "1h");
  CHECK(spec["env"].text_map() == StringMap{{"A", "t"}, {"B", "c"}});
}

TEST_CASE("size flags resolve to roles") {
  struct Row {
    Strings flags;
    std::string roles;
  };
  const auto row = GENERATE(values<Row>({
      {{}, "{chief: {replicas: 1}}"},
      {{"--nodes=3", "--cpu=2"}, "{chief: {replicas: 1, cpu: '2'}, worker: {replicas: 2, cpu: '2'}}"},
      {{"--nodes=3", "--no-chief"}, "{worker: {replicas: 3}}"},
      {{"--gpu=t4:2", "--parameter-server-count=1"},
       "{chief: {replicas: 1, accelerator: {type: nvidia-tesla-t4, count: 2}}, ps: {replicas: 1}}"},
      {{"--master-machine-type=n1-highmem-8", "--worker-count=2"},
       "{chief: {replicas: 1, machineType: n1-highmem-8}, worker: {replicas: 2, machineType: n1-highmem-8}}"},
      {{"--scale-tier=basic-gpu", "--gpu=2"},
       "{chief: {replicas: 1, machineType: n1-standard-8, accelerator: {type: nvidia-tesla-k80, count: 2}}}"},
      {{"--scale-tier=basic-gpu", "--gpu=0"}, "{chief: {replicas: 1, machineType: n1-standard-8}}"},
      {{"--worker-count=1", "--scale-tier=standard-1"},
       "{chief: {replicas: 1, machineType: n1-highcpu-8}, worker: {replicas: 1, machineType: n1-highcpu-8},"
       " ps: {replicas: 3, machineType: n1-standard-4}}"},
      {{"--tpu=v5litepod-16", "--num-slices=2"}, "{chief: {replicas: 1}, worker: {replicas: 7}}"},
      {{"--worker-pool-spec=machine-type=n1-standard-4", "--worker-pool-spec=", "--worker-pool-spec=replica-count=2"},
       "{chief: {replicas: 1, machineType: n1-standard-4}, ps: {replicas: 2}}"},
  }));
  TestShell shell;
  auto arguments = row.flags;
  append(arguments, {"--image=i", "--shell=x"});
  CAPTURE(row.flags);
  CHECK(to_json(shell.spec(arguments)["roles"]) == to_json(parse_document(row.roles, "roles")));
}

TEST_CASE("a target's size fills gaps, and does not cut down a machine type that the user chose") {
  TestShell shell;
  shell.sandbox.write(".config/train/config.yaml", "default: t\ntargets:\n  t: {cpu: 1, gpu: 't4:1'}\n");
  CHECK(shell.spec({"--shell=x"})["roles"]["chief"]["cpu"].text() == "1");

  const auto chief = shell.spec({"--shell=x", "--master-machine-type=n1-standard-8"})["roles"]["chief"];
  CHECK_FALSE(chief.has("cpu"));
  CHECK(chief["accelerator"]["count"].integer() == 1);
}

TEST_CASE("flags that contradict each other are refused") {
  struct Row {
    Strings flags;
    std::string error;
  };
  const auto row = GENERATE(values<Row>({
      {{"--shell=x", "--module-name=m"}, "--shell: --module-name already says what to run"},
      {{"--shell=x", "--nodes=2", "--worker-count=2"}, "both say how many workers"},
      {{"--shell=x", "--tpu=v5litepod-16", "--nodes=2"}, "1 slice of v5litepod-16 has 4 hosts"},
      {{"--shell=x", "--tpu-topology=2x2"}, "has TPU settings, but no TPU"},
      {{"--shell=x", "--args=a", "--", "b"}, "both with --args and after --"},
      {{"a", "--shell=x", "--display-name=b"}, "named twice"},
      {{"--runtime-version=2.11", "--master-image-uri=i"}, "each name an image"},
      {{"--shell=x", "--kms-key=k"}, "--kms-keyring is missing"},
      {{"--worker-pool-spec=script=a.py"}, "script requires local-package-path"},
      {{"--worker-pool-spec=", "--shell=x"}, "the first pool holds the chief"},
  }));
  TestShell shell;
  Strings arguments{"submit", "--dry-run=spec"};
  append(arguments, row.flags);
  const auto outcome = shell.run(arguments);
  CAPTURE(row.flags, outcome.err);
  CHECK(outcome.exit_code == 2);
  CHECK(contains(outcome.err, row.error));
}

TEST_CASE("a runtime version chooses the image, the framework and the first replica's name") {
  TestShell shell;
  const auto old_runtime = shell.spec({"--module-name=m", "--runtime-version=1.15", "--python-version=3.7"});
  CHECK(old_runtime["image"].text() == "tensorflow/tensorflow:1.15.5-py3");
  CHECK(old_runtime["framework"].text() == "tensorflow");
  CHECK(old_runtime["tfMaster"].is_true());
  CHECK_FALSE(shell.spec({"--module-name=m", "--runtime-version=2.11"}).has("tfMaster"));
}

TEST_CASE("what all pools share becomes the job's, and Vertex AI's variable references are expanded") {
  TestShell shell;
  shell.sandbox.write("pools.yaml", R"(
workerPoolSpecs:
- containerSpec:
    imageUri: a
    env: [{name: X, value: one}, {name: Y, value: '$(X) $$(X) $(Z)'}]
- replicaCount: 2
  containerSpec:
    imageUri: b
    env: [{name: X, value: one}]
)");
  const auto spec = shell.spec({"--config=pools.yaml"});
  CHECK(spec["image"].text() == "a");
  CHECK(spec["env"].text_map() == StringMap{{"X", "one"}});
  CHECK(spec["roles"]["chief"]["env"].text_map() == StringMap{{"Y", "one $(X) $(Z)"}});
  CHECK(spec["roles"]["worker"]["image"].text() == "b");
}

}  // namespace train::cli
