#include "backends/batch-ai/service.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/registry.hpp"
#include "core/base/redaction.hpp"
#include "core/document/json.hpp"
#include "core/submit/submit.hpp"
#include "unit/backends/common/azure/fake_azure.hpp"
#include "unit/support/rendering.hpp"
#include "unit/support/testing.hpp"

namespace train {
namespace {

const std::string kProvider = "/subscriptions/s/resourceGroups/g/providers/Microsoft.BatchAI";
const std::string kWorkspace = kProvider + "/workspaces/w";
const std::string kJob = kWorkspace + "/experiments/train/jobs/a";
// Other releases look for this file, so its name may never change.
const std::string kStopMarker = "https://acct.blob.core.windows.net/home/packages/stopped-4f1c490f266aa7fb";

// `properties` are lines of YAML.
Response batch_job(const std::string& properties, const std::string& roles = "chief:1") {
  return azure_reply(fmt::format(R"(
id: /Jobs/a
name: a
properties:
  creationTime: "2026-01-01T00:00:00Z"
  environmentVariables:
    - name: TRAIN_MARKS
      value: train/v1?name=a&roles={}&home=https://acct.blob.core.windows.net/home
  {}
)",
                                 roles, replace_all(properties, "\n", "\n  ")));
}

Response cluster_that_mounts_home_at(const std::string& folder) {
  return azure_reply(R"(
properties:
  nodeSetup:
    mountVolumes:
      azureBlobFileSystems:
        - accountName: acct
          containerName: home
          relativeMountPath: )" +
                     folder);
}

struct BatchAiTest : FakeAzure {
  explicit BatchAiTest(SettingList settings = {}) {
    settings.insert(settings.end(), {{"subscription", "s"}, {"resource-group", "g"}, {"workspace", "w"}});
    settings.insert(settings.end(), {{"cluster", "c"}, {"region", "westus2"}});
    const auto& backend = find_backend("batch-ai");
    session = std::make_unique<Session>(backend, setting_values(backend, settings), world.context);
    sandbox.write(".ssh/id_rsa.pub", "ssh-rsa AAAA me\n");
  }

  JobService& service() { return session->service(); }
  JobStatus status() { return service().status("a").value_or(JobStatus()); }
  std::string state_and_reason() {
    const auto job = status();
    return trim(name_of(job.state) + " " + job.reason);
  }

  PlannedJob plan() {
    const auto* job = "{name: a, command: [run], stagingBucket: 'https://acct.blob.core.windows.net/home'}";
    return plan_job(*session, spec_from_yaml(job), {});
  }

  // The names of files, each with its one line.
  void set_log_files(const std::vector<std::pair<std::string, std::string>>& files) {
    List listed;
    for (const auto& [name, line] : files) {
      listed.emplace_back(Map{{"name", name}, {"downloadUrl", "https://logs.test/" + name}});
      on("GET https://logs.test/" + name, {{.status = 206, .body = line + "\n"}});
    }
    on("POST " + kJob + "/listOutputFiles", {{.status = 200, .body = to_json(Map{{"value", listed}})}});
  }

  std::unique_ptr<Session> session;
};

}  // namespace

TEST_CASE_METHOD(BatchAiTest, "batch-ai maps every state of the service") {
  const StringMap cases{
      {"provisioningState: creating", "QUEUED waiting for nodes in the cluster"},
      {"executionState: queued", "QUEUED waiting for nodes in the cluster"},
      {"executionState: running", "RUNNING"},
      {"executionState: Running", "RUNNING"},
      {"executionState: terminating", "CANCELLING"},
      {"executionState: succeeded", "SUCCEEDED"},
      {"executionState: failed\nexecutionInfo: {exitCode: 7}", "FAILED it exited with code 7"},
      {"executionState: failed\nexecutionInfo: {exitCode: 1, errors: [{code: A, message: a}, {message: b}]}",
       "FAILED A: a; b"},
      {"executionState: queued\nprovisioningState: failed", "FAILED"},
  };
  for (const auto& [properties, expected] : cases) {
    INFO(properties);
    on("GET " + kJob, {batch_job(properties)});
    CHECK(state_and_reason() == expected);
  }
}

TEST_CASE("batch-ai tells a job that train stopped from one that failed, by a marker in storage") {
  const StringMap cases{{"", "CANCELLED"}, {"it ran too long", "FAILED it ran too long"}};
  for (const auto& [failure, expected] : cases) {
    BatchAiTest test;
    test.on("GET " + kJob, {batch_job("executionState: failed\nexecutionInfo: {exitCode: 137}")});
    test.service().cancel({.name = "a"}, failure);
    REQUIRE(test.writes() == Strings{"PUT " + kStopMarker, "POST " + kJob + "/terminate"});

    const auto content = test.sent("PUT " + kStopMarker).body;
    test.on("HEAD " + kStopMarker, {{.status = 200, .headers = {{"content-length", std::to_string(content.size())}}}});
    test.on("GET " + kStopMarker, {{.status = 206, .body = content}});
    CHECK(test.state_and_reason() == expected);
  }
}

TEST_CASE_METHOD(BatchAiTest, "batch-ai stops and reads a job also without access to its storage") {
  on("GET " + kJob, {batch_job("executionState: failed")});
  on("PUT " + kStopMarker, {{.status = 403}});
  on("HEAD " + kStopMarker, {{.status = 403}});

  service().cancel({.name = "a"}, "");
  CHECK(writes().back() == "POST " + kJob + "/terminate");
  CHECK(world.reporter.lines.at(0).starts_with("the job will show as FAILED, not CANCELLED: "));

  CHECK(state_and_reason() == "FAILED");
  CHECK(state_and_reason() == "FAILED");
  CHECK(std::ranges::count(calls(), "HEAD " + kStopMarker) == 1);
}

TEST_CASE_METHOD(BatchAiTest, "batch-ai deletes a job, but not a later one of its name") {
  on("GET " + kJob, {batch_job("executionState: running")});
  service().remove({.name = "a", .instance = "2025-01-01T00:00:00Z"});
  CHECK(writes().empty());
  service().remove(status());
  CHECK(writes() == Strings{"DELETE " + kJob});
}

TEST_CASE_METHOD(BatchAiTest, "batch-ai refuses a name that is taken by a job that train did not create") {
  on("GET " + kJob, {azure_reply("name: a")});
  CHECK(refusal([&] { status(); }) == "the Batch AI job a was not created by train | choose another name");
}

TEST_CASE_METHOD(BatchAiTest, "batch-ai gives each log file to its replica, with the preparation first") {
  on("GET " + kJob, {batch_job("executionState: running", "chief:1,worker:1,ps:1,evaluator:1")});
  set_log_files({{"stdout-ps-0.txt", "p"},
                 {"stdout-wk-0.txt", "c"},
                 {"stderr-wk-1.txt", "w"},
                 {"stdout-wk-2.txt", "e"},
                 {"stdout-wk-3.txt", "unknown"},
                 {"execution.log", "not a log of the job"},
                 {"stdout-job_prep.txt", "pip"}});

  CHECK(read_labelled_lines(*service().open_logs(status(), {})) ==
        Strings{"setup: pip", "ps-0: p", "chief-0: c", "worker-0: w", "evaluator-0: e", "service: unknown"});
}

TEST_CASE_METHOD(BatchAiTest, "batch-ai hides a job's secret in the logs that a later command reads") {
  sandbox.set_variable("API_TOKEN", "batch-ai-later-logs-value");
  on("GET " + kJob, {batch_job("executionState: running\nsecrets: [{name: API_TOKEN}]")});
  set_log_files({{"stdout.txt", "using batch-ai-later-logs-value"}});
  REQUIRE(redact("batch-ai-later-logs-value") == "batch-ai-later-logs-value");

  const auto lines = read_labelled_lines(*service().open_logs(status(), {}));
  CHECK(redact(lines.at(0)) == "chief-0: using ***");
}

TEST_CASE_METHOD(BatchAiTest, "a Batch AI job uses the cluster's mount, and else sends the key for its own") {
  on("GET " + kWorkspace + "/clusters/c", {cluster_that_mounts_home_at("bfs")});
  const auto with_mount = plan().plan;
  CHECK(with_mount.body["properties"]["stdOutErrPathPrefix"].text() == "$AZ_BATCHAI_MOUNT_ROOT/bfs");
  CHECK(with_mount.secret_slots.empty());

  on("GET " + kWorkspace + "/clusters/c", {azure_reply("name: c")});
  const auto without_mount = plan().plan;
  CHECK(without_mount.body["properties"]["stdOutErrPathPrefix"].text() == "$AZ_BATCHAI_JOB_MOUNT_ROOT/afs");
  CHECK(without_mount.secret_slots.size() == 1);
}

TEST_CASE("batch-ai refuses a cluster that cannot run the job") {
  struct Case {
    const char* api_version;
    Response cluster;
    const char* expected;
  };
  const Case cases[] = {
      {"2018-05-01", {.status = 404}, "there is no cluster c | name another, or give --create-cluster"},
      {"2018-05-01", cluster_that_mounts_home_at("my data"),
       "the cluster mounts https://acct.blob.core.windows.net/home at 'my data', which train cannot use | "
       "use a cluster whose mount folders have only letters, digits, -, _ and ."},
      {"2017-09-01-preview", azure_reply("name: c"),
       "the cluster does not mount https://acct.blob.core.windows.net/home, and a job cannot mount storage in this API "
       "version | use a share that it mounts, or --api-version 2018-05-01"},
  };
  for (const auto& [api_version, cluster, expected] : cases) {
    BatchAiTest test(SettingList{{"api-version", api_version}});
    test.on("GET " + kWorkspace + "/clusters/c", {cluster});
    test.on("GET " + kProvider + "/clusters/c", {cluster});
    CHECK(refusal([&] { test.plan(); }) == expected);
  }
}

TEST_CASE("batch-ai creates what is missing above a job, from the top down") {
  const auto experiment = kWorkspace + "/experiments/train";
  struct Case {
    const char* api_version;
    bool cluster_exists;
    Strings expected;
  };
  const Case cases[] = {
      {"2018-05-01", true, {experiment, kJob}},
      {"2018-05-01", false, {kWorkspace, experiment, kWorkspace + "/clusters/c", kJob}},
      {"2017-09-01-preview", false, {kProvider + "/clusters/c", kProvider + "/jobs/a"}},
  };
  for (const auto& [api_version, cluster_exists, expected] : cases) {
    BatchAiTest test({{"api-version", api_version}, {"create-cluster", "true"}});
    if (cluster_exists) test.on("GET " + kWorkspace + "/clusters/c", {azure_reply("name: c")});
    const auto planned = test.plan();
    test.service().create(planned.job, planned.plan);

    CHECK(join(test.writes(), " ") == "PUT " + join(expected, " PUT "));
    CHECK(test.sent("PUT " + expected.back()).url.ends_with(std::string("?api-version=") + api_version));
  }
}

}  // namespace train
