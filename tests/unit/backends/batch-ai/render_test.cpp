#include "backends/batch-ai/render.hpp"

#include "backends/batch-ai/start_command.hpp"
#include "core/base/digest.hpp"
#include "core/document/json.hpp"
#include "core/submit/stage.hpp"
#include "unit/backends/common/azure/fake_azure.hpp"
#include "unit/support/rendering.hpp"
#include "unit/support/testing.hpp"

namespace train {
namespace {

Rendered render_for_batch_ai(const std::string& job_file, SettingList settings = {}) {
  settings.insert(settings.end(),
                  {{"subscription", "s"}, {"resource-group", "g"}, {"workspace", "w"}, {"cluster", "c"}});
  return render_job_file("batch-ai", job_file, settings);
}

void check_batch_ai_golden(const std::string& name, const Rendered& rendered) {
  check_golden("batch-ai/" + name, hide_hash_after("/launcher-", rendered.text()));
}

const std::string kSmallestJob = "name: a\ncommand: [run]\nstagingBucket: https://acct.file.core.windows.net/home\n";

// A machine with an SSH key.
struct NewClusterTest : FakeAzure {
  NewClusterTest() { sandbox.write(".ssh/id_rsa.pub", "ssh-rsa AAAA me\n"); }

  static Rendered render(const std::string& job_file, SettingList settings = {}) {
    settings.insert(settings.end(), {{"create-cluster", "true"}, {"region", "westus2"}});
    return render_for_batch_ai(job_file, settings);
  }
};

}  // namespace

TEST_CASE("batch-ai renders a PyTorch job that mounts its own storage") {
  const Sandbox sandbox;
  check_batch_ai_golden("pytorch-2018.json", render_for_batch_ai(R"(
name: finetune
framework: pytorch
image: pytorch/pytorch:0.4
command: [python, train.py]
args: [--data, /data/my images, "", "~"]
code: {setup: pip install timm}
roles: {chief: {}, worker: {}}
jobDir: https://acct.file.core.windows.net/results/run
mounts: [{source: "https://acct.blob.core.windows.net/data/sets", path: /data}]
env: {PLAIN: value, PRICE: $5}
secrets: [API_TOKEN]
maxRunTime: 2h
)"));
}

TEST_CASE("batch-ai renders a TensorFlow job with parameter servers in the 2017 API") {
  const Sandbox sandbox;
  const auto* job = R"(
name: census
framework: tensorflow
image: tensorflow/tensorflow:1.4.0
command: [python, census.py]
roles: {chief: {}, worker: {replicas: 2}, ps: {}, evaluator: {}}
jobDir: https://acct.file.core.windows.net/results/run
region: westus2
)";
  const SettingList settings{{"api-version", "2017-09-01-preview"}, {"region", "westus2"}, {"experiment", "nightly"}};
  check_batch_ai_golden("tensorflow-2017.json", render_for_batch_ai(job, settings));
}

TEST_CASE_METHOD(NewClusterTest, "batch-ai renders a new cluster that fits the job and mounts its storage") {
  const auto* job = R"(
name: a
command: [run]
roles: {chief: {accelerator: {type: nvidia-tesla-k80, count: 2}}, worker: {}}
jobDir: https://acct.file.core.windows.net/results/run
mounts: [{source: "https://acct.blob.core.windows.net/data", path: /data}]
spot: true
)";
  const auto rendered = render(job, {{"vm-image", "UbuntuDSVM"}, {"max-nodes", "8"}});
  check_golden("batch-ai/new-cluster.json", to_pretty_json(rendered.plan.shared.at(0)));
  CHECK_FALSE(rendered.plan.body["properties"].has("mountVolumes"));
}

TEST_CASE_METHOD(NewClusterTest, "a new Batch AI cluster has a fixed size only if its limits are equal") {
  const auto scale = [](const SettingList& limits) {
    const auto plan = render(kSmallestJob + "roles: {chief: {}, worker: {}}", limits).plan;
    return to_json(plan.shared.at(0)["properties"]["scaleSettings"]);
  };
  CHECK(scale({}) == R"({"autoScale":{"minimumNodeCount":0,"maximumNodeCount":2,"initialNodeCount":2}})");
  CHECK(scale({{"min-nodes", "3"}}) == R"({"manual":{"targetNodeCount":3,"nodeDeallocationOption":"requeue"}})");
  CHECK(refusal([&] { scale({{"max-nodes", "1"}}); }) == "--max-nodes 1 is less than the job's 2 nodes or --min-nodes");
}

TEST_CASE_METHOD(NewClusterTest, "batch-ai fills in the key of every volume, and of nothing else") {
  const auto job = kSmallestJob + R"(
env: {LOOKALIKE: <the key of acct>}
mounts:
  - {source: "https://acct.blob.core.windows.net/data", path: /a}
  - {source: "https://acct.file.core.windows.net/more", path: /b}
)";
  const bool is_new_cluster = GENERATE(false, true);
  auto plan = is_new_cluster ? render(job).plan : render_for_batch_ai(job).plan;
  fill_in_available_secrets(plan, world.context);

  const auto& owner = is_new_cluster ? plan.shared.at(0)["properties"]["nodeSetup"] : plan.body["properties"];
  Strings keys;
  for (const auto& [kind, volumes] : owner["mountVolumes"].members()) {
    for (const auto& volume : volumes.items()) keys.push_back(volume["credentials"]["accountKey"].text());
  }
  CHECK(keys == Strings(3, kStorageKey));
  CHECK_FALSE(contains(to_json(plan.body["properties"]["environmentVariables"]), kStorageKey));
  CHECK_FALSE(contains(join(plan.submit_only_steps, "\n"), kStorageKey));
}

TEST_CASE("batch-ai names the scripts' folder after the files that it uploads there") {
  const Sandbox sandbox;
  const auto uploads = render_for_batch_ai(kSmallestJob).plan.uploads;
  REQUIRE(uploads.size() == 2);

  const auto folder = "packages/launcher-" + sha256_hex(uploads[0].text + uploads[1].text).substr(0, 12);
  CHECK(uploads[0].uri.path == folder + "/start.py");
  CHECK(uploads[1].uri.path == folder + "/launcher.sh");
}

TEST_CASE("batch-ai chooses the toolkit that can start the job's replicas") {
  const Sandbox sandbox;
  const StringMap cases{
      {"framework: jax", "customToolkitSettings"},
      {"framework: tensorflow", "tensorFlowSettings"},
      {"framework: pytorch", "pyTorchSettings"},
      {"framework: jax\nroles: {chief: {}, worker: {}}", "tensorFlowSettings"},
      {"framework: pytorch\nroles: {chief: {}, ps: {}}", "tensorFlowSettings"},
  };
  for (const auto& [job, toolkit] : cases) {
    INFO(job);
    CHECK(render_for_batch_ai(kSmallestJob + job).plan.body["properties"].has(toolkit));
  }
}

TEST_CASE("a word for Batch AI holds nothing that a shell would read") {
  const StringMap cases{{"", "%"}, {"--a=b,c:/d@e+f", "--a=b,c:/d@e+f"}, {"~ $x'%", "%7E%20%24x%27%25"}};
  for (const auto& [word, encoded] : cases) CHECK(batch_ai::encode_word(word) == encoded);
}

TEST_CASE("batch-ai names the settings that apply only to a new cluster") {
  const Sandbox sandbox;
  CHECK(render_for_batch_ai(kSmallestJob + "spot: true").messages ==
        Strings{"the cluster decides size and priority, so --spot applies only when a cluster is created "
                "(--create-cluster)"});
  CHECK(contains(render_for_batch_ai(kSmallestJob + "spot: true", {{"ssh-key", "missing.pub"}}).messages.at(0),
                 "so --spot, --ssh-key apply only when"));
}

TEST_CASE("batch-ai refuses what its API cannot do") {
  const Sandbox sandbox;
  CHECK(refusal([] {
          render_for_batch_ai("{name: a, command: [run]}");
        }).starts_with("Batch AI keeps a job's code and logs in Azure storage | give --job-dir or --staging-bucket"));

  const SettingList old_api{{"api-version", "2017-09-01-preview"}, {"region", "r"}};
  CHECK(refusal([&] { render_for_batch_ai(kSmallestJob + "secrets: [A]", old_api); }) ==
        "--secret requires --api-version 2018-05-01");
}

}  // namespace train
