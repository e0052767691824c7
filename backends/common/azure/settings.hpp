#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/backend/setting.hpp"
#include "core/storage/path_map.hpp"
#include "core/storage/uri.hpp"

// The settings that the backends on Azure Resource Manager share, and their defaults from the Azure CLI (`az`).
namespace train::azure {

inline const Setting kSubscription{
    .name = "subscription",
    .placeholder = "ID",
    .help = "The Azure subscription (default: $AZURE_SUBSCRIPTION_ID, then the Azure CLI's)",
    .locates = true};
inline const Setting kResourceGroup{.name = "resource-group",
                                    .placeholder = "NAME",
                                    .help = "The resource group (default: the Azure CLI's)",
                                    .locates = true};
inline const Setting kWorkspace{
    .name = "workspace", .placeholder = "NAME", .help = "The workspace (default: the Azure CLI's)", .locates = true};
inline const Setting kExperiment{.name = "experiment",
                                 .placeholder = "NAME",
                                 .help = "The experiment that holds the job (default: train)",
                                 .locates = true};
inline const Setting kCluster{
    .name = "cluster", .placeholder = "NAME", .help = "The cluster to run on", .identifies = true};
inline const Setting kEndpoint{.name = "arm-endpoint",
                               .placeholder = "URL",
                               .help = "The Azure Resource Manager endpoint (default: https://management.azure.com)",
                               .trust = Setting::Trust::user_only,
                               .locates = true};

// A value of `az configure --defaults`, or "".
std::string az_default(const std::string& key);

// These throw for a setting that is missing or invalid.
// The origin of Resource Manager, such as https://management.azure.com.
std::string parse_endpoint(const SettingValues& values);
// "/subscriptions/S/resourceGroups/G/providers/PROVIDER".
std::string parse_provider_path(const SettingValues& values, std::string_view provider);
std::string parse_workspace(const SettingValues& values);
std::string parse_experiment(const SettingValues& values);
std::string parse_cluster(const SettingValues& values);

// What a service calls a container or share: an Azure ML datastore, or the folder where a Batch AI cluster mounts it.
struct StoreName {
  Uri store;
  std::string name;

  bool operator==(const StoreName& other) const { return store.text() == other.store.text() && name == other.name; }
};

// The URI=NAME values of a repeating setting.
std::vector<StoreName> parse_store_names(const SettingValues& values, const Setting& setting);
// The first name for the container or share that holds `uri`, or "".
std::string find_store_name(const std::vector<StoreName>& names, const Uri& uri);

// A job's name as a resource's. Jobs are found by it, so it must never change between releases.
std::string resource_name(const std::string& job_name);

DataAccess data_access();

}  // namespace train::azure
