#include <random>

#include "core/base/digest.hpp"
#include "unit/backends/common/kubernetes/render/manifests.hpp"
#include "unit/support/sandbox.hpp"

namespace train {
namespace {

const std::string kScriptJob = "name: a\nimage: img\nscript: task.py\n";

std::string command_line_in(const Plan& plan) { return join(container_in(plan)["command"].texts(), " "); }

std::string incompressible_bytes(std::size_t count) {
  std::mt19937 generator(1);
  std::string bytes(count, '\0');
  for (auto& byte : bytes) byte = static_cast<char>(generator());
  return bytes;
}

}  // namespace

TEST_CASE("a pod runs the launcher only if its job needs it") {
  const std::vector<std::pair<std::string, bool>> rows{
      {"command: [run]", false},
      {"shell: run --fast", false},
      {"command: [run]\nroles: {worker: {replicas: 2}}", false},
      {"spot: true", false},  // an entrypoint
      {"command: [run]\nspot: true", true},
      {"shell: prepare && run", true},
      {"command: [run]\nroles: {chief: {}, worker: {}}", true},
      {"command: [run]\ncode: {setup: prepare}", true},
  };
  for (const auto& [job, has_launcher] : rows) {
    CAPTURE(job);
    const auto plan = render_job_file("kubernetes", "name: a\nimage: img\n" + job).plan;
    CHECK(contains(command_line_in(plan), "/train/launch/launcher.sh") == has_launcher);
    // Either the launcher or the pause process is PID 1, and never the program.
    CHECK(pod_spec_in(plan)["shareProcessNamespace"].is_true() == !has_launcher);
  }
}

TEST_CASE("inline code is split over ConfigMaps that join into the archive") {
  const Sandbox sandbox;
  sandbox.write("project/weights", incompressible_bytes(1100 * kKiB));
  const auto plan = render_job_file("kubernetes", kPlainJob + "code: {source: project}").plan;

  REQUIRE(plan.owned.size() == 2);
  CHECK(plan.owned[0]["data"].has("launcher.sh"));
  CHECK_FALSE(plan.owned[1].has("data"));
  const auto archive = from_base64(plan.owned[0]["binaryData"]["code.0"].text()).value_or("") +
                       from_base64(plan.owned[1]["binaryData"]["code.1"].text()).value_or("");
  CHECK(contains(command_line_in(plan), "--code /train/launch/code. --digest " + sha256_hex(archive)));
  CHECK(plan.uploads.empty());
}

TEST_CASE("a ConfigMap's name changes with the code in it") {
  const Sandbox sandbox;
  Strings names;
  for (const auto* program : {"print(1)", "print(2)", "print(1)"}) {
    sandbox.write("task.py", program);
    names.push_back(render_job_file("kubernetes", kScriptJob).plan.owned.at(0)["metadata"]["name"].text());
  }
  CHECK(names[0] != names[1]);
  CHECK(names[0] == names[2]);
}

TEST_CASE("staged code is mounted where the pods can mount it, and downloaded elsewhere") {
  struct Row {
    std::string staging;
    SettingList settings;
    bool downloads;
  };
  const std::vector<Row> rows{
      {"pvc://data", {}, false},
      {"gs://bucket", {{"cloud", "gke"}}, false},
      {"gs://bucket", {{"cloud", "aks"}}, true},
      {"s3://bucket", {}, true},
      {"https://acct.blob.core.windows.net/box", {{"azure-client-id", "me"}}, false},
      {"https://acct.blob.core.windows.net/box", {}, true},
  };
  const Sandbox sandbox;
  sandbox.write("task.py", "print(1)");
  for (auto row : rows) {
    CAPTURE(row.staging, row.settings);
    row.settings.emplace_back("inline-code-limit", "1");
    const auto plan = render_job_file("kubernetes", kScriptJob + "stagingBucket: " + row.staging, row.settings).plan;

    CHECK(plan.uploads.size() == 1);
    CHECK(contains(command_line_in(plan), row.downloads ? "--code env:TRAIN_LINK_0" : "--code /mnt/train/"));
    CHECK(plan.secret_slots.size() == (row.downloads ? 1 : 0));
  }
}

TEST_CASE("code over the inline limit needs a staging location") {
  const Sandbox sandbox;
  sandbox.write("task.py", "print(1)");
  check_messages("kubernetes", kScriptJob,
                 {{"", {{"inline-code-limit", "1"}}, "can be sent with the job (--inline-code-limit, at most 8Mi)"}});
}

TEST_CASE("the job's Secret has a slot for a stored package's URL, and an ordinary URL as it is") {
  const auto job = kPlainJob + "secrets: [TOKEN]\ncode: {packages: [s3://bucket/a.whl, https://host.test/b.whl]}";
  const auto rendered = render_job_file("kubernetes", job);
  const auto& plan = rendered.plan;

  REQUIRE(plan.secrets.size() == 1);
  CHECK(plan.secrets[0]["data"].has("TOKEN"));
  CHECK(plan.secrets[0]["stringData"]["TRAIN_LINK_1"].text() == "https://host.test/b.whl");
  REQUIRE(plan.secret_slots.size() == 1);
  CHECK(plan.secret_slots[0].path.keys == Strings{"stringData", "TRAIN_LINK_0"});

  CHECK(to_json(container_in(plan)["env"].find("name", "TRAIN_LINK_0")["valueFrom"]) ==
        yaml_as_json("secretKeyRef: {name: a-secrets, key: TRAIN_LINK_0}"));
  CHECK_FALSE(contains(rendered.text(), "kind: Secret"));
  CHECK(contains(plan.print(plan, {.show_secrets = true}), "kind: Secret"));
}

}  // namespace train
