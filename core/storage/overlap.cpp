#include "core/storage/overlap.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unicase.h>

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <utility>

#include "core/os/paths.hpp"
#include "core/storage/uri_traits.hpp"

namespace train {
namespace {

bool is_in_same_store(const Uri& a, const Uri& b) {
  return a.kind == b.kind && a.account == b.account && lower(a.container) == lower(b.container);
}

std::string without_case(const std::string& text) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  std::size_t size = 0;
  const std::unique_ptr<std::uint8_t, decltype(&std::free)> result(
      u8_toupper(bytes, text.size(), /*language=*/nullptr, /*normalization=*/nullptr, /*buffer=*/nullptr, &size),
      std::free);
  return result ? std::string(reinterpret_cast<const char*>(result.get()), size) : text;
}

// Equal for all paths that the store may take for one. S3 and Cloud Storage take a path as it is. Azure resolves it as
// a file system does and drops final dots, and a share also ignores case.
std::string remote_identity(const Uri& uri) {
  if (is_volume(uri)) return normal_path("/" + uri.path);
  if (!uri.is_azure()) return uri.path;

  const auto resolved = normal_path("/" + replace_all(uri.path, "\\", "/"));
  Strings segments;
  for (const auto& segment : split(resolved, "/")) segments.push_back(trim_trailing(segment, '.'));
  const auto path = join(segments, "/");
  return uri.kind == Uri::Kind::azure_files ? without_case(path) : path;
}

// Stands for the name that a rename to `path` would replace; nothing if there is none, or it is a folder's. The folder
// is part of it, because replacing a hard link elsewhere leaves the file as it is.
std::optional<std::string> local_identity(const std::string& path) {
  struct stat file{};
  struct stat folder{};
  const bool exists = lstat(path.c_str(), &file) == 0 && stat(parent_path(path).c_str(), &folder) == 0;
  if (!exists || S_ISDIR(file.st_mode)) return std::nullopt;
  return fmt::format("{}:{}/{}", folder.st_dev, folder.st_ino, file.st_ino);
}

}  // namespace

SourceFiles::SourceFiles(Uri folder, Strings names) : folder_(std::move(folder)), names_(std::move(names)) {}

std::optional<std::string> SourceFiles::replaced_by(const Uri& target) {
  if (!is_in_same_store(folder_, target)) return std::nullopt;
  const auto identity = target.kind == Uri::Kind::local ? local_identity(target.path) : remote_identity(target);
  if (!identity) return std::nullopt;

  if (!is_indexed_) index();
  const auto found = name_by_identity_.find(*identity);
  if (found == name_by_identity_.end()) return std::nullopt;
  return found->second;
}

void SourceFiles::index() {
  for (const auto& name : names_) {
    const auto file = folder_.child(name);
    if (file.kind == Uri::Kind::local) {
      add_local_route(file.path, name);
    } else {
      name_by_identity_.emplace(remote_identity(file), name);
    }
  }
  is_indexed_ = true;
}

// Adds the file at `path`, and every symbolic link that is followed on the way to it.
void SourceFiles::add_local_route(const std::string& path, const std::string& name) {
  for (Path step = path; step.has_relative_path(); step = step.parent_path()) {
    const bool is_new = visited_paths_.insert(step).second;
    if (!is_new) return;

    const auto identity = local_identity(step);
    if (identity) name_by_identity_.emplace(*identity, name);

    std::error_code is_not_a_link;
    const auto link_text = std::filesystem::read_symlink(step, is_not_a_link);
    if (!is_not_a_link) add_local_route(step.parent_path() / link_text, name);
  }
}

bool is_same_remote_file(const Uri& a, const Uri& b) {
  if (a.kind == Uri::Kind::local || !is_in_same_store(a, b) || a.suffix != b.suffix) return false;
  return a.kind == Uri::Kind::azure_files ? remote_identity(a) == remote_identity(b) : a.path == b.path;
}

}  // namespace train
