#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <utility>

#include "core/base/text.hpp"
#include "core/os/files.hpp"
#include "core/os/paths.hpp"
#include "core/storage/stores.hpp"

namespace train {
namespace {

// The umask narrows it.
constexpr unsigned kNewFileMode = 0666;

std::string version_of(const struct stat& status) {
  return fmt::format("{}:{}:{}", status.st_ino, status.st_size, status.st_mtime);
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
    const auto folder = parent_path(absolute_path(path_));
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
    return Entry{
        .name = base_name(path), .size = static_cast<std::uint64_t>(status.st_size), .version = version_of(status)};
  }

  void list(const std::string& folder, bool recursive, const std::function<void(Entry)>& visit) override {
    if (is_folder(folder)) walk(folder, "", {real_path(folder)}, recursive, visit);
  }

  std::string read(const std::string& path, const std::string& version, std::uint64_t offset,
                   std::size_t size) override {
    const auto file = File::open(path);
    auto bytes = file.read_at(offset, size);

    // The version is checked after the read, to catch a change during it.
    struct stat status{};
    const bool has_status = fstat(file.descriptor(), &status) == 0;
    const bool same_version = has_status && (version.empty() || version == version_of(status));
    if (!same_version || bytes.size() != size) {
      throw Error(ErrorKind::io, path + " changed while it was being read", "try again");
    }
    return bytes;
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
        if (!is_partial_name(name)) visit(std::move(*file));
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
