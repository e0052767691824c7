#include "core/storage/mounts.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/os/paths.hpp"
#include "core/storage/store.hpp"

namespace train {
namespace {

// The folder under /mnt/train for each kind of storage.
const char* mount_folder_for(Uri::Kind kind) {
  switch (kind) {
    case Uri::Kind::local: return "folder";
    case Uri::Kind::pvc: return "pvc";
    case Uri::Kind::nfs: return "nfs";
    case Uri::Kind::slurm: return "slurm";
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

// Equal for all spellings of the folder `path` in the store of `uri`.
std::string source_key(const Uri& uri, const std::string& path) {
  return join({mount_folder_for(uri.kind), uri.account, uri.container, path}, "/");
}

// "a/b" for "a/b/c", and "" for "a" or "/a".
std::string without_last_segment(const std::string& path) {
  const auto slash = path.rfind('/');
  return slash == std::string::npos ? "" : path.substr(0, slash);
}

// Sets a key apart from those of folders, since no path holds a NUL.
std::string exact_key(const std::string& key) { return key + '\0'; }

// Only a submit can ask the store, and a dry run must give the same paths. "train.csv" is a file, and "data.v2" is not.
bool looks_like_one_file(const std::string& source) {
  const auto address = cut_query(source).first;
  if (address.ends_with('/') || parse_uri(source).path.empty()) return false;

  const auto extension = Path(address).extension().string();
  const bool is_version = extension.find_first_not_of(".v0123456789") == std::string::npos;
  return !is_version && only_alnum_or(extension, ".");
}

}  // namespace

bool DataAccess::can_mount(Uri::Kind kind) const { return std::ranges::find(mountable, kind) != mountable.end(); }

OwnVolumes::OwnVolumes(const JobSpec& spec) {
  for (const auto& mount : spec.mounts) add(mount.path);
  for (const auto& disk : spec.scratch) add(disk.path);
  add_from_overlay(spec.overlay);
  for (const auto& [kind, role] : spec.roles) add_from_overlay(role.overlay);
}

bool OwnVolumes::hold(const std::string& path) const {
  auto folder = path;
  while (!folders_.contains(folder)) {
    if (!contains(folder, "/")) return false;
    folder = without_last_segment(folder);
  }
  return true;
}

void OwnVolumes::add(const std::string& folder) { folders_.insert(trim_trailing(normal_path(folder), '/')); }

void OwnVolumes::add_from_overlay(const Value& overlay) {
  if (overlay.has("mountPath")) add(overlay["mountPath"].text());
  for (const auto& item : overlay.items()) add_from_overlay(item);
  for (const auto& [key, member] : overlay.members()) add_from_overlay(member);
}

bool is_in_own_volume(const JobSpec& spec, const std::string& path) { return OwnVolumes(spec).hold(path); }

MountIndex::MountIndex(const std::vector<Mount>& mounts) {
  for (const auto& mount : mounts) {
    // What is written to a copy does not reach the store.
    if (!mount.is_copy) add(mount);
  }
}

void MountIndex::add(const Mount& mount) {
  const auto source = parse_uri(mount.source);
  const auto key = source_key(source, source.path);
  if (!mount.is_copy) {
    // Of two mounts of one source, the first is used.
    path_by_source_.emplace(key, mount.path);
    return;
  }

  path_by_source_[key] = mount.path;
  // One file is copied into the folder, under its own name.
  if (looks_like_one_file(mount.source)) path_by_source_[exact_key(key)] = mount.path + "/" + base_name(source.path);
}

std::optional<std::string> MountIndex::path_of(const Uri& uri) const {
  const auto copied_file = path_by_source_.find(exact_key(source_key(uri, uri.path)));
  if (copied_file != path_by_source_.end()) return copied_file->second;

  auto folder = uri.path;
  while (true) {
    const auto found = path_by_source_.find(source_key(uri, folder));
    if (found != path_by_source_.end()) {
      const auto& mount_path = found->second;
      if (folder == uri.path) return mount_path;
      return mount_path + "/" + uri.path.substr(folder_prefix(folder).size());
    }
    if (folder.empty()) return std::nullopt;
    folder = without_last_segment(folder);
  }
}

Mount automatic_mount(const Uri& uri, bool read_only) {
  // Each kind leaves some of these parts empty, and normal_path drops the extra slashes.
  const auto source = mount_source_for(uri);
  const auto path =
      join({"/mnt/train", mount_folder_for(uri.kind), source.account, source.container, source.path}, "/");
  return {.source = source.text(), .path = normal_path(path), .read_only = read_only, .is_automatic = true};
}

std::optional<std::string> mounted_path(const std::vector<Mount>& mounts, const Uri& uri) {
  return MountIndex(mounts).path_of(uri);
}

std::string ensure_mounted(std::vector<Mount>& mounts, const Uri& uri, bool read_only) {
  const auto existing = mounted_path(mounts, uri);
  if (existing) return *existing;

  mounts.push_back(automatic_mount(uri, read_only));
  const auto added = mounted_path(mounts, uri);
  if (!added) throw Error(ErrorKind::bug, "the new mount does not hold " + uri.text());
  return *added;
}

}  // namespace train
