#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <utility>

#include "core/base/text.hpp"
#include "core/os/file_version.hpp"
#include "core/os/files.hpp"
#include "core/os/paths.hpp"
#include "core/storage/stores.hpp"

namespace train {
namespace {

// The umask narrows it.
constexpr unsigned kNewFileMode = 0666;

// Only the file system knows its limit, and whether that counts bytes or characters.
bool has_too_long_name(const Path& path) {
  constexpr std::size_t kAlwaysAllowed = 128;
  Path folder = ".";
  for (const auto& name : path) {
    if (name.native().size() > kAlwaysAllowed) {
      auto existing_folder = folder;
      while (!is_folder(existing_folder) && existing_folder.has_relative_path()) {
        existing_folder = existing_folder.parent_path();
      }
      struct stat status{};
      if (lstat((existing_folder / name).c_str(), &status) != 0 && errno == ENAMETOOLONG) return true;
    }
    folder /= name;
  }
  return false;
}

// The permissions of the file that a new one at `path` would replace. Throws if that is a folder, pipe or device.
std::optional<mode_t> permissions_to_keep(const std::string& path) {
  struct stat status{};
  if (lstat(path.c_str(), &status) != 0 || S_ISLNK(status.st_mode)) return std::nullopt;
  if (!S_ISREG(status.st_mode)) {
    throw Error(ErrorKind::io, "cannot write " + path + ": it exists, and is not a regular file");
  }
  return status.st_mode & 0777U;
}

// A file with no name leaves nothing behind, even after kill -9. Not open where the system has no such files.
File open_unnamed_file([[maybe_unused]] const std::string& folder, [[maybe_unused]] const std::string& shown_name) {
#ifdef O_TMPFILE
  // It can be given a name only through /proc.
  if (path_exists("/proc/self/fd")) {
    return {open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, kNewFileMode), shown_name};
  }
#endif
  return {};
}

// Writes a temporary file in the same folder, and renames it.
class FolderUpload : public Upload {
 public:
  explicit FolderUpload(std::string path) : path_(std::move(path)), partial_path_(partial_name(path_)) {
    const auto permissions = permissions_to_keep(path_);
    const auto folder = parent_path(path_);
    make_folders(folder);

    file_ = open_unnamed_file(folder, path_);
    if (!file_.is_open()) {
      file_ = File::open_with(partial_path_, O_WRONLY | O_CREAT | O_EXCL, kNewFileMode);
      partial_exists_ = true;
    }
    if (permissions) fchmod(file_.descriptor(), *permissions);
  }

  ~FolderUpload() override {
    if (partial_exists_) unlink(partial_path_.c_str());
  }

  void put(std::size_t, std::uint64_t offset, std::string_view bytes) override { file_.write_at(offset, bytes); }

  void finish(const std::string&) override {
    // linkat cannot replace a file, so an unnamed file gets the temporary name first.
    if (!partial_exists_) {
      const auto unnamed = fmt::format("/proc/self/fd/{}", file_.descriptor());
      if (linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, partial_path_.c_str(), AT_SYMLINK_FOLLOW) != 0) {
        throw errno_error("cannot write " + path_);
      }
      partial_exists_ = true;
    }

    if (std::rename(partial_path_.c_str(), path_.c_str()) != 0) throw errno_error("cannot write " + path_);
    partial_exists_ = false;
  }

 private:
  std::string path_;
  std::string partial_path_;
  File file_;
  bool partial_exists_ = false;
};

// This machine's files. Symbolic links are followed.
class FolderStore : public Store {
 public:
  explicit FolderStore(Reporter& reporter) : reporter_(reporter) {}

  std::optional<Entry> stat(const std::string& path) override {
    struct stat status{};
    if (::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
    return Entry{.name = base_name(path),
                 .size = static_cast<std::uint64_t>(status.st_size),
                 .version = file_version(status),
                 .is_recently_written = is_recently_written(status)};
  }

  void list(const std::string& folder, bool recursive, const std::function<void(Entry)>& visit) override {
    if (is_folder(folder)) walk(folder, "", {real_path(folder)}, recursive, visit);
  }

  bool has_folder(const std::string& path) override { return is_folder(path); }

  std::string read(const std::string& path, const std::string& version, std::uint64_t offset,
                   std::size_t size) override {
    // An empty file can be copied without permission to open it.
    auto bytes = size == 0 ? std::string() : File::open(path).read_at(offset, size);

    // The version is checked after the read, to catch a change during it.
    const auto current = stat(path);
    const bool same_version = current && (version.empty() || is_same_version(version, current->version));
    if (!same_version || bytes.size() != size) throw changed_file_error(path, ErrorKind::io);
    return bytes;
  }

  void check_path(const std::string& path) const override {
    // The file is written under a temporary name first.
    const bool path_is_too_long = std::max(path.size(), partial_name(path).size()) >= PATH_MAX;
    if (path_is_too_long || has_too_long_name(path)) {
      throw Error(ErrorKind::io, "the name is too long for this file system",
                  "copy the file by itself, to another name");
    }
  }

  [[nodiscard]] Layout layout(std::uint64_t) const override { return {.needs_md5 = false}; }

  std::unique_ptr<Upload> begin(const std::string& path, std::uint64_t, const std::string&) override {
    return std::make_unique<FolderUpload>(path);
  }

 private:
  // `ancestors` holds the real paths of `folder` and of the folders that lead to it.
  void walk(const std::string& folder, const std::string& prefix, const Strings& ancestors, bool recursive,
            const std::function<void(Entry)>& visit) {
    for (const auto& name : list_folder(folder)) {
      const auto path = join_path(folder, name);
      auto file = stat(path);
      if (file) {
        file->name = prefix + name;
        visit(std::move(*file));
      } else if (!is_folder(path)) {
        const char* reason = path_exists(path) ? "not a regular file" : "a broken symbolic link";
        reporter_.warn(fmt::format("left out {}: {}", path, reason));
      } else if (recursive) {
        walk(path, prefix + name + "/", with_descendant(ancestors, path), recursive, visit);
      } else {
        visit({.name = name, .is_folder = true});
      }
    }
  }

  static Strings with_descendant(Strings ancestors, const std::string& folder) {
    auto real_folder = real_path(folder);
    if (contains(ancestors, real_folder)) {
      throw usage_error(folder + " is a link to a folder above it", "remove that loop");
    }
    ancestors.push_back(std::move(real_folder));
    return ancestors;
  }

  Reporter& reporter_;
};

}  // namespace

std::unique_ptr<Store> make_folder_store(Reporter& reporter) { return std::make_unique<FolderStore>(reporter); }

}  // namespace train
