#pragma once

#include <string>
#include <vector>

#include "backends/common/azure/settings.hpp"
#include "backends/common/deferred_setting.hpp"
#include "core/backend/setting.hpp"

namespace train::azure_ml {

inline const Setting kDatastore{
    .name = "datastore",
    .placeholder = "URI=NAME",
    .help = "The workspace's datastore for a container or share (default: looked up or created at submit)",
    .repeats = true};

struct Settings {
  // The origin of Resource Manager.
  DeferredSetting<std::string> endpoint;
  // "/subscriptions/S/resourceGroups/G/providers/Microsoft.MachineLearningServices/workspaces/W".
  std::string workspace_path;
  DeferredSetting<std::string> experiment;
  // Empty for a serverless job.
  DeferredSetting<std::string> cluster;
  // Empty to choose one that fits the job.
  std::string vm_size;
  DeferredSetting<std::vector<azure::StoreName>> datastores;
  bool copy_storage_key = false;

  [[nodiscard]] bool is_serverless() const { return cluster.get().empty(); }
  [[nodiscard]] std::string cluster_path() const { return workspace_path + "/computes/" + cluster.get(); }
};

// What only the workspace knows. An offline dry run assumes that it has no datastores but those of --datastore.
struct Facts {
  // Those that the job can use.
  std::vector<azure::StoreName> datastores;
  // The names of those among them that hold no credentials, so that the job needs an identity to read them.
  Strings keyless_datastores;

  bool operator==(const Facts&) const = default;
};

std::vector<const Setting*> declared_settings();
Settings parse_settings(const SettingValues& values);

}  // namespace train::azure_ml
