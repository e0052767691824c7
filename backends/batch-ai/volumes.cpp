#include "backends/batch-ai/volumes.hpp"

#include <fmt/format.h>

#include <map>
#include <utility>

#include "backends/common/secret_lookups.hpp"
#include "core/base/error.hpp"

namespace train::batch_ai {
namespace {

constexpr const char* kSharesList = "azureFileShares";
constexpr const char* kContainersList = "azureBlobFileSystems";
constexpr const char* kClusterMountRoot = "$AZ_BATCHAI_MOUNT_ROOT/";
constexpr const char* kJobMountRoot = "$AZ_BATCHAI_JOB_MOUNT_ROOT/";

bool is_share(const Uri& store) { return store.kind == Uri::Kind::azure_files; }

const char* list_for(const Uri& store) { return is_share(store) ? kSharesList : kContainersList; }

}  // namespace

Value write_volumes(const Volumes& volumes) {
  Value mount_volumes;
  for (const auto& [store, folder] : volumes) {
    Value volume = Map{{"accountName", store.account}};
    if (is_share(store)) {
      volume.set("azureFileUrl", store.text());
    } else {
      volume.set("containerName", store.container);
    }
    volume.set("credentials", Map());
    volume.set("relativeMountPath", folder);
    mount_volumes.slot(list_for(store)).push(std::move(volume));
  }
  return mount_volumes;
}

void reserve_account_keys(Plan& plan, const PlanPath& path, const Volumes& volumes) {
  std::map<std::string, int> next_position;
  for (const auto& volume : volumes) {
    const std::string list = list_for(volume.store);
    auto key = path;
    append(key.keys, {list, std::to_string(next_position[list]), "credentials", "accountKey"});
    reserve_secret(plan, std::move(key), azure_account_key_of(volume.store));
    ++next_position[list];
  }
}

Volumes read_volumes(const Value& mount_volumes) {
  Volumes volumes;
  const auto add = [&](const std::string& url, const Value& volume) {
    const auto store = try_parse_uri(url);
    if (!store || !store->is_azure() || !store->path.empty()) return;
    volumes.push_back({*store, volume["relativeMountPath"].text()});
  };

  for (const auto& share : mount_volumes[kSharesList].items()) add(share["azureFileUrl"].text(), share);
  for (const auto& container : mount_volumes[kContainersList].items()) {
    const auto& account = container["accountName"].text();
    add(fmt::format("https://{}.blob.core.windows.net/{}", account, container["containerName"].text()), container);
  }
  return volumes;
}

std::string MountPlanner::node_path(const Uri& uri) {
  const auto store = uri.root();
  auto mount_point = lookup(mount_points_, store.text());
  if (mount_point.empty()) {
    mount_point = choose_mount_point(store);
    mount_points_[store.text()] = mount_point;
  }
  return uri.path.empty() ? mount_point : mount_point + "/" + uri.path;
}

std::string MountPlanner::choose_mount_point(const Uri& store) {
  auto folder = folder_on_cluster(store);
  const bool cluster_mounts_it = !folder.empty();
  if (!cluster_mounts_it) folder = new_folder(store);

  if (creates_cluster(settings_, facts_)) {
    cluster_volumes_.push_back({store, folder});
    return kClusterMountRoot + folder;
  }
  if (cluster_mounts_it) return kClusterMountRoot + folder;
  if (!settings_.is_2017_api()) {
    job_volumes_.push_back({store, folder});
    return kJobMountRoot + folder;
  }

  // A job of the 2017 API can mount nothing. Until the cluster has been read, assume that it has the mount.
  if (!facts_.cluster_exists) return kClusterMountRoot + folder;
  throw usage_error(
      fmt::format("the cluster does not mount {}, and a job cannot mount storage in this API version", store.text()),
      "use a share that it mounts, or --api-version 2018-05-01");
}

// Empty if the cluster is not known to mount `store`.
std::string MountPlanner::folder_on_cluster(const Uri& store) const {
  auto folder = azure::find_store_name(settings_.cluster_mounts.get(), store);
  if (folder.empty()) folder = azure::find_store_name(facts_.cluster_mounts, store);

  // The folder goes into command lines unquoted.
  if (!only_alnum_or(folder, "-_./")) {
    throw usage_error(fmt::format("the cluster mounts {} at '{}', which train cannot use", store.text(), folder),
                      "use a cluster whose mount folders have only letters, digits, -, _ and .");
  }
  return folder;
}

std::string MountPlanner::new_folder(const Uri& store) const {
  // The first store holds the code and the logs. `az batchai` mounts a cluster's share at "afs" too.
  if (mount_points_.empty()) return "afs";
  return fmt::format("{}-{}-{}", is_share(store) ? "files" : "blob", store.account, store.container);
}

}  // namespace train::batch_ai
