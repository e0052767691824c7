#pragma once

#include "backends/common/azure/settings.hpp"

namespace train::batch_ai {

inline const Setting kApiVersion{.name = "api-version",
                                 .placeholder = "VERSION",
                                 .help = "Batch AI's API; the older has no workspaces (default: 2018-05-01)",
                                 .choices = {"2018-05-01", "2017-09-01-preview"}};
inline const Setting kClusterMount{
    .name = "cluster-mount",
    .placeholder = "URI=FOLDER",
    .help = "A share or container that the cluster mounts (default: found out at submit)",
    .repeats = true};
inline const Setting kCreateCluster{.name = "create-cluster",
                                    .help = "Make the workspace, cluster and share if they are missing",
                                    .shape = Setting::Shape::toggle,
                                    .trust = Setting::Trust::user_only};
inline const Setting kMinNodes{"min-nodes", "N",
                               "The nodes that a new cluster keeps, and is billed for, between jobs (default: 0)"};
inline const Setting kMaxNodes{"max-nodes", "N", "The most nodes of a new cluster (default: the job's)"};
inline const Setting kVmImage{.name = "vm-image",
                              .placeholder = "IMAGE",
                              .help = "A new cluster's system",
                              .choices = {"UbuntuLTS", "UbuntuDSVM"}};
inline const Setting kAdminUser{"admin-user", "NAME", "The account on a new cluster's nodes (default: train)"};
inline const Setting kSshKey{.name = "ssh-key",
                             .placeholder = "FILE",
                             .help = "That account's public key (default: ~/.ssh/id_rsa.pub)",
                             .trust = Setting::Trust::user_only,
                             .local_path = Setting::LocalPath::yes};
// Not a flag: discovery sets it when the cluster is there.
inline const Setting kClusterExists{"cluster-exists"};

inline bool has_workspaces(const SettingValues& settings) { return settings.get(kApiVersion, "2018") >= "2018"; }
inline bool makes_cluster(const SettingValues& settings) {
  return settings.is_on(kCreateCluster) && !settings.has(kClusterExists);
}

// The workspace, or what stands in its place in the older API.
std::string scope_path(const SettingValues& settings);
std::string cluster_path(const SettingValues& settings);
// The experiment, or the same.
std::string jobs_parent_path(const SettingValues& settings);
std::string location(const SettingValues& settings);

}  // namespace train::batch_ai
