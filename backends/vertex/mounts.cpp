#include "backends/vertex/mounts.hpp"

#include <fmt/format.h>

#include "core/base/error.hpp"

namespace train::vertex {
namespace {

constexpr std::string_view kNfsFolder = "/mnt/nfs/";

// The folder under kNfsFolder: "a-b" for the path /a/b.
std::string nfs_mount_point(const Mount& mount) {
  if (mount.path.starts_with(kNfsFolder)) return mount.path.substr(kNfsFolder.size());
  return replace_all(mount.path.substr(1), "/", "-");
}

}  // namespace

std::string gcs_path(const Uri& uri, std::string_view what) {
  if (uri.kind != Uri::Kind::gcs) {
    throw usage_error(fmt::format("Vertex cannot read {} from {}", what, uri.root().text()), "use a gs:// bucket");
  }
  return trim_trailing(fmt::format("/gcs/{}/{}", uri.container, uri.path), '/');
}

std::string mount_path(const Mount& mount) {
  const auto uri = parse_uri(mount.source);
  if (uri.kind == Uri::Kind::gcs) return gcs_path(uri, "data");
  return std::string(kNfsFolder) + nfs_mount_point(mount);
}

Value nfs_mounts(const JobSpec& spec, Notices& notices) {
  Value mounts;
  for (const auto& mount : spec.mounts) {
    if (mount.read_only) notices.ignored("backend vertex ignores read-only, so the job can write to " + mount.source);

    const auto uri = parse_uri(mount.source);
    if (uri.kind != Uri::Kind::nfs) continue;
    mounts.push(Map{{"server", uri.account}, {"path", "/" + uri.path}, {"mountPoint", nfs_mount_point(mount)}});
  }
  return mounts;
}

}  // namespace train::vertex
