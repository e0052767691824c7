#include "backends/batch-ai/settings.hpp"

namespace train::batch_ai {

std::string scope_path(const Settings& settings) {
  const auto provider = arm::provider_path(settings, "Microsoft.BatchAI");
  return has_workspaces(settings)
             ? provider + "/workspaces/" + arm::name_setting(settings, arm::kWorkspace, "workspace")
             : provider;
}

std::string cluster_path(const Settings& settings) {
  return scope_path(settings) + "/clusters/" + arm::name_setting(settings, arm::kCluster);
}

std::string jobs_parent_path(const Settings& settings) {
  return scope_path(settings) +
         (has_workspaces(settings) ? "/experiments/" + arm::name_setting(settings, arm::kExperiment, "", "train") : "");
}

std::string location(const Settings& settings) { return settings.require(kRegion, arm::az_default("location")); }

}  // namespace train::batch_ai
