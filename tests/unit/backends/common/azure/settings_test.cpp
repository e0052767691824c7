#include "backends/common/azure/settings.hpp"

#include "unit/support/sandbox.hpp"
#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("Azure names come from flags, then variables, then the files of az") {
  const Sandbox sandbox;
  SettingValues values;
  const auto path = [&] { return azure::parse_provider_path(values, "P") + " " + azure::parse_workspace(values); };
  CHECK(contains(refusal([&] { azure::parse_provider_path(values, "P"); }), "--subscription ID"));

  sandbox.write(".azure/azureProfile.json", R"({"subscriptions": [{"id": "other"}, {"id": "s1", "isDefault": true}]})");
  sandbox.write(".azure/config", "[core]\ngroup = no\n[defaults]\ngroup = g1\nworkspace = w1\n");
  CHECK(path() == "/subscriptions/s1/resourceGroups/g1/providers/P w1");

  sandbox.set_variable("AZURE_SUBSCRIPTION_ID", "s2");
  sandbox.set_variable("AZURE_DEFAULTS_GROUP", "g2");
  CHECK(path() == "/subscriptions/s2/resourceGroups/g2/providers/P w1");

  values.put(azure::kSubscription, "s3");
  values.put(azure::kResourceGroup, "g3");
  values.put(azure::kWorkspace, "w3");
  CHECK(path() == "/subscriptions/s3/resourceGroups/g3/providers/P w3");
}

TEST_CASE("AZURE_CONFIG_DIR moves the files of az") {
  const Sandbox sandbox;
  sandbox.write("elsewhere/config", "[defaults]\nlocation = westus2\n");
  sandbox.set_variable("AZURE_CONFIG_DIR", sandbox.path() + "/elsewhere");
  CHECK(azure::az_default("location") == "westus2");
}

TEST_CASE("an Azure name that would change the path is refused") {
  for (const std::string name : {"a/b", "..", "a?b", "a b"}) {
    SettingValues values;
    values.put(azure::kCluster, name);
    CHECK(refusal([&] { azure::parse_cluster(values); }) ==
          "--cluster: '" + name + "' is not a valid Azure name | use letters, digits, - and _");
  }
}

TEST_CASE("URI=NAME names a whole container or share, and the first one wins") {
  const Setting setting{.name = "datastore", .repeats = true};
  SettingValues values;
  values.put(setting, "https://acct.blob.core.windows.net/data/folder=first");
  values.put(setting, "wasbs://data@acct.blob.core.windows.net=second");
  const auto names = azure::parse_store_names(values, setting);

  CHECK(azure::find_store_name(names, parse_uri("https://acct.blob.core.windows.net/data/other")) == "first");
  CHECK(azure::find_store_name(names, parse_uri("https://acct.file.core.windows.net/data")).empty());

  values.put(setting, "no-name");
  CHECK(refusal([&] { azure::parse_store_names(values, setting); }) == "--datastore: 'no-name' is not URI=NAME");
}

// Jobs are found by these names, so the expected values may never change.
TEST_CASE("a job's name is its Azure resource's, if it is valid and in lower case") {
  CHECK(azure::resource_name("2024_run-1") == "2024_run-1");
  CHECK(azure::resource_name("Run") == "run-00d60e");
  CHECK(azure::resource_name(std::string(64, 'x')) == std::string(64, 'x'));
  CHECK(azure::resource_name(std::string(65, 'x')).size() == 64);
}

}  // namespace train
