#include "backends/azure-ml/render.hpp"

#include "core/document/json.hpp"
#include "core/submit/stage.hpp"
#include "unit/backends/common/azure/fake_azure.hpp"
#include "unit/support/rendering.hpp"
#include "unit/support/testing.hpp"

namespace train {
namespace {

Rendered render_for_azure_ml(const std::string& job_file, SettingList settings = {}) {
  settings.insert(settings.end(), {{"subscription", "s"}, {"resource-group", "g"}, {"workspace", "w"}});
  return render_job_file("azure-ml", job_file, settings);
}

void check_azure_ml_golden(const std::string& name, const Rendered& rendered) {
  check_golden("azure-ml/" + name, hide_hash_after("/codes/train-", rendered.text()));
}

const std::string kSmallestJob = "name: a\nimage: i\ncommand: [run]\n";

}  // namespace

TEST_CASE("azure-ml renders a serverless PyTorch job with its data and results") {
  const Sandbox sandbox;
  check_azure_ml_golden("pytorch.json", render_for_azure_ml(R"(
name: finetune
framework: pytorch
image: pytorch/pytorch:2.4.0
module: trainer.task
args: [--data, /data/train, "${{literal}}"]
code: {setup: pip install timm}
roles:
  chief: {accelerator: {type: nvidia-a100-80gb, count: 2}}
  worker: {accelerator: {type: nvidia-a100-80gb, count: 2}}
jobDir: https://acct.blob.core.windows.net/results/run
mounts: [{source: "https://acct.blob.core.windows.net/data-sets/images", path: /data, readOnly: true}]
env: {PLAIN: value, PRICE: $5}
labels: {team: vision}
spot: true
maxRunTime: 2h
)"));
}

TEST_CASE("azure-ml renders a TensorFlow job with parameter servers on a cluster") {
  const Sandbox sandbox;
  const auto* job = R"(
name: Census
framework: tensorflow
image: tensorflow/tensorflow:2.10.0
command: [python, census.py]
roles: {chief: {}, worker: {replicas: 2}, ps: {}}
)";
  check_azure_ml_golden("tensorflow.json", render_for_azure_ml(job, {{"cluster", "cpu"}, {"experiment", "nightly"}}));
}

TEST_CASE("azure-ml reserves a place for the key of each new datastore, and for nothing else") {
  FakeAzure azure;
  auto rendered = render_for_azure_ml(kSmallestJob + R"(
env: {LOOKALIKE: <the key of acct>}
mounts:
  - {source: "https://acct.file.core.windows.net/my-share/a", path: /a}
  - {source: "https://acct.file.core.windows.net/my-share/b", path: /b}
)",
                                      {{"copy-storage-key", "true"}});
  auto& plan = rendered.plan;
  REQUIRE(plan.shared.size() == 2);
  const auto& datastore = plan.shared[1];
  CHECK(datastore["id"].text().ends_with("/workspaces/w/datastores/train_files_acct_my_share"));
  CHECK(datastore["properties"]["credentials"]["secrets"]["key"].text() == "<the key of acct>");

  stage(plan, azure.world.context);
  CHECK(datastore["properties"]["credentials"]["secrets"]["key"].text() == FakeAzure::kStorageKey);
  CHECK_FALSE(contains(to_json(plan.body), FakeAzure::kStorageKey));
}

TEST_CASE("azure-ml says which settings have no effect") {
  const Sandbox sandbox;
  CHECK(render_for_azure_ml(kSmallestJob + "spot: true", {{"cluster", "c"}}).messages ==
        Strings{"the cluster decides size and priority, so the job's size and --spot are ignored"});
  CHECK(render_for_azure_ml(kSmallestJob + "success: chief\nroles: {chief: {}, worker: {}}").messages ==
        Strings{"an Azure ML job ends when all its workers do, not with its chief"});
}

TEST_CASE("azure-ml refuses a job without an image") {
  const Sandbox sandbox;
  CHECK(refusal([] { render_for_azure_ml("{name: a, command: [run]}"); }) ==
        "an Azure ML job needs an image | give --image, or --runtime-version for one with TensorFlow");
}

TEST_CASE("azure-ml mounts the top folders that a job names, or else the whole container") {
  const Sandbox sandbox;
  struct Case {
    const char* job;
    Strings folders;
  };
  const Case cases[] = {
      {"jobDir: BOX/run", {"run/"}},
      {"jobDir: BOX/runs/1", {"runs/"}},
      {"jobDir: BOX", {"/"}},
      {"args: [BOX/data/]", {"data/"}},
      {"args: ['--in=BOX/data/a-*,BOX/more/b']\nenv: {OUT: BOX/out/x}", {"data/", "more/", "out/"}},
      {"jobDir: BOX/run\nargs: [BOX/run]", {"run/"}},
      {"jobDir: BOX/run\nargs: [BOX/run2]", {"/"}},
      {"jobDir: BOX/run\nenv: {TOP: BOX}", {"/"}},
      {"args: [BOX/file.csv]", {"/"}},
      {"args: ['BOX/part-*/x']", {"/"}},
      {"args: [BOX/a/../b/x]", {"/"}},
      {"mounts: [{source: BOX, path: /data}]\nargs: [/data/a/x]", {"/"}},
      {"mounts: [{source: 'BOX/all', path: /mnt/train/own}]\nargs: [/mnt/train/own/data/x]", {"all/"}},
  };
  for (const auto& row : cases) {
    INFO(row.job);
    const auto job = replace_all(row.job, "BOX", "https://acct.blob.core.windows.net/box");
    const auto properties = render_for_azure_ml(kSmallestJob + job).plan.body["properties"];

    Strings folders;
    for (const auto& [name, output] : properties["outputs"].members()) {
      folders.push_back(cut(output["uri"].text(), "/paths/").second);
    }
    CHECK(folders == row.folders);
    CHECK_FALSE(properties.has("inputs"));
    CHECK_FALSE(contains(properties["command"].text(), "/mnt/train"));
  }
}

TEST_CASE("azure-ml refuses a job that is over one of the service's limits") {
  const Sandbox sandbox;
  std::string labels = "labels:\n";
  for (int n = 0; n < 51; ++n) labels += "  k" + std::to_string(n) + ": v\n";
  std::string mounts = "mounts:\n";
  for (int n = 0; n < 21; ++n) {
    mounts += "  - {source: 'https://acct.blob.core.windows.net/box/a', path: /m" + std::to_string(n) + "}\n";
  }

  CHECK(refusal([&] { render_for_azure_ml(kSmallestJob + labels); }) ==
        "the job has 51 labels, and Azure ML allows 50");
  CHECK(refusal([&] { render_for_azure_ml(kSmallestJob + mounts); }) ==
        "the job has 21 writable mounts, and Azure ML allows 20 | add read-only=true to those that the job only reads");
  CHECK(refusal([&] { render_for_azure_ml(kSmallestJob, {{"experiment", std::string(257, 'e')}}); }) ==
        "the experiment's name has 257 characters, and Azure ML allows 256");
}

}  // namespace train
