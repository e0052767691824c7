#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/spec/job_spec.hpp"
#include "core/storage/uri.hpp"

namespace train {

// How a backend's replicas can reach storage.
struct DataAccess {
  std::vector<Uri::Kind> mountable;
  // Whether a plain path names a folder that the service's machines share, rather than one of this machine.
  bool has_own_folders = false;
  // Where a mount's source is in a replica, for a backend that cannot mount at a path of the job's choosing.
  std::function<std::string(const Mount& mount)> fixed_path = nullptr;
  // Whether a job dir in gs:// or s3:// is mounted too, although the program could open it by itself.
  bool mounts_job_dir = false;
  // The hint for storage that cannot be mounted.
  std::string remedy;

  [[nodiscard]] bool can_mount(Uri::Kind kind) const;
  [[nodiscard]] bool sees_this_machine() const { return can_mount(Uri::Kind::local) && !has_own_folders; }
};

// The folders where the job itself puts something: its mounts, its scratch disks, and the volumes of its overlay.
class OwnVolumes {
 public:
  OwnVolumes() = default;
  explicit OwnVolumes(const JobSpec& spec);

  [[nodiscard]] bool hold(const std::string& path) const;

 private:
  void add(const std::string& folder);
  void add_from_overlay(const Value& overlay);

  std::set<std::string> folders_;
};

bool is_in_own_volume(const JobSpec& spec, const std::string& path);

// Finds locations in mounts, in a time that does not depend on how many there are.
class MountIndex {
 public:
  MountIndex() = default;
  explicit MountIndex(const std::vector<Mount>& mounts);

  void add(const Mount& mount);
  // Where `uri` is in a replica, if a mount holds it. The mount whose source is closest to it wins.
  [[nodiscard]] std::optional<std::string> path_of(const Uri& uri) const;

 private:
  std::unordered_map<std::string, std::string> path_by_source_;
};

// A mount under /mnt/train that holds `uri`.
Mount automatic_mount(const Uri& uri, bool read_only);

// MountIndex::path_of, for a single location.
std::optional<std::string> mounted_path(const std::vector<Mount>& mounts, const Uri& uri);
// The same, adding an automatic mount if none holds it.
std::string ensure_mounted(std::vector<Mount>& mounts, const Uri& uri, bool read_only);

}  // namespace train
