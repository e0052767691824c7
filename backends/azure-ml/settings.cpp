#include "backends/azure-ml/settings.hpp"

#include "backends/common/azure/shared_settings.hpp"

namespace train::azure_ml {

std::vector<const Setting*> declared_settings() {
  return {&azure::kSubscription, &azure::kResourceGroup, &azure::kWorkspace, &azure::kExperiment,
          &azure::kCluster,      &azure::kEndpoint,      &kVmSize,           &kDatastore,
          &kCopyStorageKey};
}

Settings parse_settings(const SettingValues& values) {
  const auto provider_path = azure::parse_provider_path(values, "Microsoft.MachineLearningServices");

  Settings settings{.endpoint = defer_error([&] { return azure::parse_endpoint(values); }),
                    .workspace_path = provider_path + "/workspaces/" + azure::parse_workspace(values),
                    .experiment = defer_error([&] { return azure::parse_experiment(values); }),
                    .vm_size = values.get(kVmSize),
                    .datastores = defer_error([&] { return azure::parse_store_names(values, kDatastore); }),
                    .copy_storage_key = values.is_on(kCopyStorageKey)};
  if (values.has(azure::kCluster)) settings.cluster = defer_error([&] { return azure::parse_cluster(values); });
  return settings;
}

}  // namespace train::azure_ml
