#include "backends/batch-ai/settings.hpp"

namespace train::batch_ai {

std::string scope_path(const SettingValues& settings) {
  const auto provider = azure::provider_path(settings, "Microsoft.BatchAI");
  return has_workspaces(settings)
             ? provider + "/workspaces/" + azure::name_setting(settings, azure::kWorkspace, "workspace")
             : provider;
}

std::string cluster_path(const SettingValues& settings) {
  return scope_path(settings) + "/clusters/" + azure::name_setting(settings, azure::kCluster);
}

std::string jobs_parent_path(const SettingValues& settings) {
  return scope_path(settings) + (has_workspaces(settings)
                                     ? "/experiments/" + azure::name_setting(settings, azure::kExperiment, "", "train")
                                     : "");
}

std::string location(const SettingValues& settings) { return settings.require(kRegion, azure::az_default("location")); }

}  // namespace train::batch_ai
