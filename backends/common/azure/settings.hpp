#pragma once

#include "core/backend/setting.hpp"
#include "core/storage/path_map.hpp"

// What the backends on Azure Resource Manager declare in common.
namespace train::azure {

inline const Setting kSubscription{"subscription", "ID",
                                   "The Azure subscription (default: $AZURE_SUBSCRIPTION_ID, then az's)"};
inline const Setting kResourceGroup{"resource-group", "NAME", "The resource group (default: az's)"};
inline const Setting kWorkspace{"workspace", "NAME", "The workspace (default: az's)"};
inline const Setting kExperiment{"experiment", "NAME", "The experiment that holds the job (default: train)"};
inline const auto kCluster = identifying({"cluster", "NAME", "The cluster to run on"});
inline const Setting kEndpoint{.name = "arm-endpoint",
                               .placeholder = "URL",
                               .help = "Azure Resource Manager (default: https://management.azure.com)",
                               .trust = Setting::Trust::user_only};

// "/subscriptions/S/resourceGroups/G/providers/PROVIDER", from the settings or az's defaults.
std::string provider_path(const SettingValues& settings, std::string_view provider);
// A setting that is part of a path. `az_default` is its key among az's defaults.
std::string name_setting(const SettingValues& settings, const Setting& setting, const std::string& az_default = {},
                         const std::string& otherwise = {});
// A value of `az configure --defaults`, or "".
std::string az_default(const std::string& key);
// A job's name as a resource's. Jobs are found by it, so it must never change between releases.
std::string resource_name(const std::string& job_name);
// Reads the URI=NAME values of a repeating setting: the name for the container or share of `uri`, or "".
std::string name_for_store(const SettingValues& settings, const Setting& setting, const Uri& uri);
DataAccess data_access();

}  // namespace train::azure
