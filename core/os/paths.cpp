#include "core/os/paths.hpp"

#include <algorithm>
#include <filesystem>

#include "core/base/error.hpp"

namespace train {
namespace {

namespace fs = std::filesystem;

void check(const std::error_code& error, const std::string& action) {
  if (error) throw Error(ErrorKind::io, action + ": " + error.message());
}

fs::file_type type_of(const std::string& path) {
  std::error_code ignored;
  return fs::status(path, ignored).type();
}

// A program may leave read-only folders behind, and their entries cannot be removed as they are.
void make_removable(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_directory(fs::symlink_status(path, ignored))) return;
  fs::permissions(path, fs::perms::owner_all, fs::perm_options::add, ignored);
  for (const auto& entry : fs::directory_iterator(path, ignored)) make_removable(entry.path());
}

}  // namespace

bool path_exists(const std::string& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

bool is_folder(const std::string& path) { return type_of(path) == fs::file_type::directory; }
bool is_regular_file(const std::string& path) { return type_of(path) == fs::file_type::regular; }

std::string base_name(const std::string& path) {
  const auto bare = trim_trailing(path, '/');
  return bare.substr(bare.rfind('/') + 1);
}

std::string parent_path(const std::string& path) {
  const auto bare = trim_trailing(path, '/');
  const auto slash = bare.rfind('/');
  if (slash == std::string::npos) return path.starts_with('/') ? "/" : ".";
  return slash == 0 ? "/" : bare.substr(0, slash);
}

std::string join_path(const std::string& folder, const std::string& name) {
  if (folder.empty() || name.starts_with('/')) return name;
  if (name.empty()) return folder;
  return folder.ends_with('/') ? folder + name : folder + '/' + name;
}

std::string normal_path(const std::string& path) {
  const auto normal = fs::path(path).lexically_normal().string();
  return normal == "/" ? normal : trim_trailing(normal, '/');
}

std::string absolute_path(const std::string& path) {
  std::error_code error;
  const auto absolute = fs::absolute(path, error);
  check(error, "cannot find the current folder");
  return normal_path(absolute);
}

std::string real_path(const std::string& path) {
  std::error_code error;
  const auto real = fs::weakly_canonical(join_path(absolute_path("."), path), error);
  return error ? absolute_path(path) : normal_path(real);
}

std::optional<std::string> path_below(const std::string& folder, const std::string& path) {
  const auto prefix = trim_trailing(folder, '/');
  if (path == prefix) return "";
  if (!path.starts_with(prefix + '/')) return std::nullopt;
  return path.substr(prefix.size() + 1);
}

std::optional<std::string> repository_root(const std::string& folder) {
  for (auto candidate = real_path(folder);; candidate = parent_path(candidate)) {
    if (path_exists(join_path(candidate, ".git"))) return candidate;
    if (candidate == "/") return std::nullopt;
  }
}

Strings list_folder(const std::string& folder) {
  Strings names;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(folder, error)) names.push_back(entry.path().filename());
  if (error != std::errc::no_such_file_or_directory) check(error, "cannot list " + folder);
  std::ranges::sort(names);
  return names;
}

void make_folders(const std::string& path) {
  std::error_code error;
  fs::create_directories(path, error);
  check(error, "cannot make the folder " + path);
}

void remove_tree(const std::string& path) {
  std::error_code error;
  fs::remove_all(path, error);
  if (error == std::errc::permission_denied) {
    make_removable(path);
    fs::remove_all(path, error);
  }
  if (error != std::errc::no_such_file_or_directory) check(error, "cannot remove " + path);
}

}  // namespace train
