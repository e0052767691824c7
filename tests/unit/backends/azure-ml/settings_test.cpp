#include "backends/azure-ml/settings.hpp"

#include "unit/support/sandbox.hpp"
#include "unit/support/testing.hpp"

namespace train {
namespace {

SettingValues workspace_flags() {
  SettingValues values;
  values.put(azure::kSubscription, "s");
  values.put(azure::kResourceGroup, "g");
  values.put(azure::kWorkspace, "w");
  return values;
}

}  // namespace

TEST_CASE("azure-ml is serverless by default, in the experiment train of the public cloud") {
  const Sandbox sandbox;
  const auto settings = azure_ml::parse_settings(workspace_flags());

  CHECK(settings.workspace_path ==
        "/subscriptions/s/resourceGroups/g/providers/Microsoft.MachineLearningServices/workspaces/w");
  CHECK(settings.endpoint.get() == "https://management.azure.com");
  CHECK(settings.experiment.get() == "train");
  CHECK(settings.is_serverless());
}

TEST_CASE("azure-ml reports a mistake in a setting only to the commands that use it") {
  const Sandbox sandbox;
  auto values = workspace_flags();
  values.put(azure::kEndpoint, "ftp://arm");
  values.put(azure_ml::kDatastore, "no-name");
  const auto settings = azure_ml::parse_settings(values);

  CHECK(contains(refusal([&] { return settings.endpoint.get(); }), "'ftp://arm' is not an http or https URL"));
  CHECK(refusal([&] { return settings.datastores.get(); }) == "--datastore: 'no-name' is not URI=NAME");
}

TEST_CASE("azure-ml declares the settings that find a job again") {
  Strings locating;
  for (const auto* setting : azure_ml::declared_settings()) {
    if (setting->locates) locating.emplace_back(setting->name);
  }
  CHECK(locating == Strings{"subscription", "resource-group", "workspace", "experiment", "arm-endpoint"});
}

}  // namespace train
