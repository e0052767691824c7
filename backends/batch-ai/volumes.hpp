#pragma once

#include <string>
#include <vector>

#include "backends/batch-ai/settings.hpp"
#include "core/backend/plan.hpp"
#include "core/storage/uri.hpp"

// Containers and shares, as a cluster or a job mounts them.
namespace train::batch_ai {

// Each name is the folder of the mount.
using Volumes = std::vector<azure::StoreName>;

// A `mountVolumes` object, without the accounts' keys.
Value write_volumes(const Volumes& volumes);
// Has a submit fill in those keys, for the object at `path` that `write_volumes` gave.
void reserve_account_keys(Plan& plan, const PlanPath& path, const Volumes& volumes);
// The whole containers and shares in a `mountVolumes` object.
Volumes read_volumes(const Value& mount_volumes);

// Decides who mounts each container or share that a job uses. A mount of the cluster's comes first, because a job's own
// sends the account's key to the service.
class MountPlanner {
 public:
  // Both must outlive this.
  MountPlanner(const Settings& settings, const Facts& facts) : settings_(settings), facts_(facts) {}

  // Where `uri` is on a node, starting with one of the service's variables. Adds a volume if it needs one.
  std::string node_path(const Uri& uri);

  [[nodiscard]] const Volumes& job_volumes() const { return job_volumes_; }
  // For a cluster that the submit creates.
  [[nodiscard]] const Volumes& cluster_volumes() const { return cluster_volumes_; }

 private:
  std::string choose_mount_point(const Uri& store);
  [[nodiscard]] std::string folder_on_cluster(const Uri& store) const;
  [[nodiscard]] std::string new_folder(const Uri& store) const;

  const Settings& settings_;
  const Facts& facts_;
  // By the URI of the container or share.
  StringMap mount_points_;
  Volumes job_volumes_;
  Volumes cluster_volumes_;
};

}  // namespace train::batch_ai
