#include "core/storage/mounts.hpp"

#include <algorithm>
#include <cstdint>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/os/paths.hpp"

namespace train {
namespace {

// The folder under /mnt/train for each kind of storage.
const char* mount_folder_for(Uri::Kind kind) {
  switch (kind) {
    case Uri::Kind::local: return "folder";
    case Uri::Kind::pvc: return "pvc";
    case Uri::Kind::nfs: return "nfs";
    case Uri::Kind::gcs: return "gs";
    case Uri::Kind::s3: return "s3";
    case Uri::Kind::azure_blob: return "blob";
    case Uri::Kind::azure_files: return "files";
  }
  throw Error(ErrorKind::bug, "unknown kind of storage");
}

// A whole bucket, container or share, so that one mount serves every path in it.
Uri mount_source_for(const Uri& uri) {
  if (uri.kind != Uri::Kind::nfs) return uri.root();

  // An NFS server's root is seldom exported.
  const auto top_folder = cut(uri.path, "/").first;
  return uri.root().child(top_folder);
}

bool overlay_mounts(const Value& overlay, const std::string& path) {
  if (overlay.has("mountPath") && path_below(normal_path(overlay["mountPath"].text()), path)) return true;
  const auto item_mounts = [&](const Value& item) { return overlay_mounts(item, path); };
  const auto member_mounts = [&](const auto& member) { return overlay_mounts(member.second, path); };
  return std::ranges::any_of(overlay.items(), item_mounts) || std::ranges::any_of(overlay.members(), member_mounts);
}

}  // namespace

bool DataAccess::can_mount(Uri::Kind kind) const { return std::ranges::find(mountable, kind) != mountable.end(); }

bool is_in_own_volume(const JobSpec& spec, const std::string& path) {
  const auto holds_path = [&](const auto& volume) { return path_below(normal_path(volume.path), path).has_value(); };
  return std::ranges::any_of(spec.mounts, holds_path) || std::ranges::any_of(spec.scratch, holds_path) ||
         overlay_mounts(spec.overlay, path);
}

std::optional<std::string> mounted_path(const std::vector<Mount>& mounts, const Uri& uri) {
  std::optional<std::string> best_path;
  std::size_t shortest_rest = SIZE_MAX;
  for (const auto& mount : mounts) {
    const auto rest = parse_uri(mount.source).below(uri);
    if (!rest || rest->size() >= shortest_rest) continue;
    shortest_rest = rest->size();
    best_path = rest->empty() ? mount.path : mount.path + "/" + *rest;
  }
  return best_path;
}

std::string ensure_mounted(std::vector<Mount>& mounts, const Uri& uri, bool read_only) {
  const auto existing = mounted_path(mounts, uri);
  if (existing) return *existing;

  // Each kind leaves some of these parts empty, and normal_path drops the extra slashes.
  const auto source = mount_source_for(uri);
  const auto path =
      join({"/mnt/train", mount_folder_for(uri.kind), source.account, source.container, source.path}, "/");
  mounts.push_back({.source = source.text(), .path = normal_path(path), .read_only = read_only, .is_automatic = true});

  const auto added = mounted_path(mounts, uri);
  if (!added) throw Error(ErrorKind::bug, "the new mount does not hold " + uri.text());
  return *added;
}

}  // namespace train
