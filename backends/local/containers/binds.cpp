#include "backends/local/containers/binds.hpp"

#include "core/storage/uri.hpp"

namespace train::local {

Binds shared_binds(const JobSpec& spec, const JobFolder& folder, const std::optional<Path>& work_dir) {
  Binds binds;
  for (const auto& mount : spec.mounts) {
    const auto source =
        mount.is_copy ? folder.copy_of(mount.path).string() : absolute_path(parse_uri(mount.source).path);
    binds.push_back({.source = source, .path = mount.path, .read_only = mount.read_only});
  }

  const auto add_at_own_path = [&](const std::string& location) {
    const auto path = normal_path(location);
    const bool is_folder_here = path.starts_with('/') && path != "/";
    if (is_folder_here && !path_outside(binds, path)) binds.push_back({.source = path, .path = path});
  };
  if (work_dir) add_at_own_path(absolute_path(*work_dir));
  for (const auto& [from, to] : spec.path_map) add_at_own_path(to);
  add_at_own_path(spec.job_dir);
  binds.push_back({.source = folder.path(), .path = folder.path()});
  return binds;
}

std::optional<std::string> path_outside(const Binds& binds, const std::string& path) {
  std::optional<std::string> outside;
  std::size_t deepest = 0;
  for (const auto& bind : binds) {
    const auto rest = path_below(bind.path, path);
    if (!rest || bind.path.size() < deepest) continue;
    deepest = bind.path.size();
    outside = join_path(bind.source, *rest);
  }
  return outside;
}

}  // namespace train::local
