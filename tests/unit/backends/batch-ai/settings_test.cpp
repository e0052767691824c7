#include "backends/batch-ai/settings.hpp"

#include "unit/support/sandbox.hpp"
#include "unit/support/testing.hpp"

namespace train {
namespace {

struct BatchAiSettingsTest {
  BatchAiSettingsTest() {
    values.put(azure::kSubscription, "s");
    values.put(azure::kResourceGroup, "g");
  }
  [[nodiscard]] batch_ai::Settings parse() const { return batch_ai::parse_settings(values); }

  Sandbox sandbox;
  SettingValues values;
  std::string provider = "/subscriptions/s/resourceGroups/g/providers/Microsoft.BatchAI";
};

}  // namespace

TEST_CASE_METHOD(BatchAiSettingsTest, "batch-ai defaults to the 2018 API, whose jobs are in a workspace's experiment") {
  CHECK(contains(refusal([&] { return parse(); }), "--workspace NAME"));

  values.put(azure::kWorkspace, "w");
  CHECK(parse().api_version == batch_ai::ApiVersion::v2018_05_01);
  CHECK(parse().jobs_parent_path.get() == provider + "/workspaces/w/experiments/train");
}

TEST_CASE_METHOD(BatchAiSettingsTest, "batch-ai needs no workspace in the 2017 API") {
  values.put(batch_ai::kApiVersion, "2017-09-01-preview");
  values.put(azure::kCluster, "c");
  CHECK(parse().jobs_parent_path.get() == provider);
  CHECK(parse().cluster_path() == provider + "/clusters/c");
}

TEST_CASE_METHOD(BatchAiSettingsTest, "batch-ai asks for a cluster, a region and an SSH key only where they are used") {
  values.put(azure::kWorkspace, "w");
  values.put(batch_ai::kCreateCluster, "true");
  const auto settings = parse();

  CHECK(contains(refusal([&] { return settings.cluster_path(); }), "--cluster NAME"));
  CHECK(contains(refusal([&] { return settings.region.get(); }), "--region REGION"));
  CHECK(refusal([&] { return settings.new_cluster.get(); }) ==
        "a new cluster needs an SSH key, and " + sandbox.path() +
            "/.ssh/id_rsa.pub does not exist | create one with ssh-keygen, or give --ssh-key");
}

TEST_CASE_METHOD(BatchAiSettingsTest, "a new Batch AI cluster takes its defaults from this machine") {
  values.put(azure::kWorkspace, "w");
  values.put(batch_ai::kCreateCluster, "true");
  sandbox.write(".ssh/id_rsa.pub", "ssh-rsa AAAA me\n");
  sandbox.write(".azure/config", "[defaults]\nlocation = westus2\n");

  const auto settings = parse();
  CHECK(settings.region.get() == "westus2");
  CHECK(settings.new_cluster.get().ssh_public_key == "ssh-rsa AAAA me");
  CHECK(settings.new_cluster.get().admin_user == "train");

  const auto private_key = sandbox.write("id_rsa", "-----BEGIN OPENSSH PRIVATE KEY-----\n");
  values.put(batch_ai::kSshKey, private_key);
  CHECK(refusal([&] { return parse().new_cluster.get(); }) ==
        private_key + " is not a public SSH key | give the file that ends in .pub");
}

TEST_CASE("batch-ai declares the settings that find a job again") {
  Strings locating;
  for (const auto* setting : batch_ai::declared_settings()) {
    if (setting->locates) locating.emplace_back(setting->name);
  }
  CHECK(locating ==
        Strings{"subscription", "resource-group", "workspace", "experiment", "arm-endpoint", "region", "api-version"});
}

}  // namespace train
