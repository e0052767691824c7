#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "backends/common/azure/settings.hpp"
#include "backends/common/deferred_setting.hpp"
#include "core/backend/setting.hpp"

namespace train::batch_ai {

enum class ApiVersion : std::uint8_t {
  // Has no workspaces, experiments, secrets or PyTorch toolkit, and only a cluster can mount storage.
  v2017_09_01_preview,
  v2018_05_01,
};

// As the flag and the service spell it.
std::string name_of(ApiVersion version);

inline const Setting kApiVersion{
    .name = "api-version",
    .placeholder = "VERSION",
    .help = "The Batch AI API version; the older one has no workspaces (default: 2018-05-01)",
    .choices = {"2018-05-01", "2017-09-01-preview"},
    .locates = true};
inline const Setting kClusterMount{
    .name = "cluster-mount",
    .placeholder = "URI=FOLDER",
    .help = "A share or container that the cluster mounts (default: looked up at submit)",
    .repeats = true};
inline const Setting kCreateCluster{.name = "create-cluster",
                                    .help = "Create the workspace, cluster and share if they are missing",
                                    .shape = Setting::Shape::toggle,
                                    .trust = Setting::Trust::user_only};
inline const Setting kMinNodes{
    .name = "min-nodes",
    .placeholder = "N",
    .help = "The nodes that a new cluster keeps, and is billed for, between jobs (default: 0)"};
inline const Setting kMaxNodes{.name = "max-nodes",
                               .placeholder = "N",
                               .help = "The maximum number of nodes in a new cluster (default: the job's)"};
inline const Setting kVmImage{.name = "vm-image",
                              .placeholder = "IMAGE",
                              .help = "The operating system image of a new cluster",
                              .choices = {"UbuntuLTS", "UbuntuDSVM"}};
inline const Setting kAdminUser{
    .name = "admin-user", .placeholder = "NAME", .help = "The admin account on a new cluster's nodes (default: train)"};
inline const Setting kSshKey{.name = "ssh-key",
                             .placeholder = "FILE",
                             .help = "The admin account's public SSH key (default: ~/.ssh/id_rsa.pub)",
                             .trust = Setting::Trust::user_only,
                             .local_path = Setting::LocalPath::yes};

// An image in the Azure Marketplace.
struct VmImage {
  std::string publisher;
  std::string offer;
  std::string sku;
};

// What --create-cluster creates.
struct NewCluster {
  // Empty to choose one that fits the job.
  std::string vm_size;
  std::int64_t min_nodes = 0;
  // Nothing for as many as the job needs.
  std::optional<std::int64_t> max_nodes;
  // Nothing for the service's default.
  std::optional<VmImage> vm_image;
  std::string admin_user;
  std::string ssh_public_key;
};

struct Settings {
  ApiVersion api_version = ApiVersion::v2018_05_01;
  // The origin of Resource Manager.
  DeferredSetting<std::string> endpoint;
  // The path that holds clusters: the workspace's, or in the 2017 API the resource group's.
  std::string scope_path;
  // The path that holds jobs: the experiment's, or in the 2017 API the resource group's.
  DeferredSetting<std::string> jobs_parent_path;
  // In the 2017 API, an experiment is only an optional text on the job.
  std::string experiment_label;
  DeferredSetting<std::string> region;

  DeferredSetting<std::string> cluster;
  DeferredSetting<std::vector<azure::StoreName>> cluster_mounts;
  bool create_cluster = false;
  // Parsed only with --create-cluster.
  DeferredSetting<NewCluster> new_cluster;
  // Those of the given flags that apply only to a new cluster, such as "--vm-size".
  Strings new_cluster_flags;

  [[nodiscard]] bool is_2017_api() const { return api_version == ApiVersion::v2017_09_01_preview; }
  [[nodiscard]] std::string cluster_path() const { return scope_path + "/clusters/" + cluster.get(); }
};

// What only the service knows. An offline dry run assumes that the cluster does not exist yet.
struct Facts {
  bool cluster_exists = false;
  // Each name is a folder under $AZ_BATCHAI_MOUNT_ROOT.
  std::vector<azure::StoreName> cluster_mounts;

  bool operator==(const Facts&) const = default;
};

inline bool creates_cluster(const Settings& settings, const Facts& facts) {
  return settings.create_cluster && !facts.cluster_exists;
}

std::vector<const Setting*> declared_settings();
Settings parse_settings(const SettingValues& values);

}  // namespace train::batch_ai
