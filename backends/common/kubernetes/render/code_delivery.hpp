#pragma once

#include <vector>

#include "backends/common/kubernetes/render/layout.hpp"
#include "backends/common/kubernetes/render/transfers.hpp"
#include "backends/common/kubernetes/settings.hpp"
#include "core/backend/job.hpp"
#include "core/backend/plan.hpp"

// How the launcher, the user's code and packages get into the pods.
namespace train::k8s {

// Where a pod mounts the ConfigMaps, and the launcher's file name in them.
constexpr const char* kLaunchFolder = "/train/launch";
constexpr const char* kLauncherFile = "launcher.sh";

// What a pod template must know of the code.
struct CodeDelivery {
  // The ConfigMaps with the launcher and any inline code. Empty if no pod runs the launcher.
  Strings config_maps;
  // Those of them that hold the code of all trials of a search.
  Strings shared_code;
  // Tell the launcher where the code and the packages are.
  Strings launcher_options;
  // The files that the launcher downloads, by the variable in which it gets each one's URL.
  StringMap downloads;

  [[nodiscard]] bool has_launcher() const { return !config_maps.empty(); }
};

// The ConfigMap with one part of the code that all trials of a search share.
std::string search_code_name(const std::string& search_name, const std::string& digest, std::int64_t part);

// Adds the ConfigMaps to `plan`, and an upload for code that is too large for them.
// Adds to `mounts` any storage from which the launcher reads a file.
CodeDelivery deliver_code(const Job& job, const Settings& settings, Cloud cloud, const Layout& layout,
                          const Transfers& transfers, std::vector<Mount>& mounts, Plan& plan);

}  // namespace train::k8s
