#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>

#include "core/os/files.hpp"
#include "core/os/paths.hpp"
#include "core/storage/stores.hpp"

namespace train {
namespace {

std::string version_of(const struct stat& status) {
  return fmt::format("{}:{}:{}", status.st_ino, status.st_size, status.st_mtime);
}

class FolderUpload : public Upload {
 public:
  explicit FolderUpload(std::string path) : path_(std::move(path)), partial_(partial_name(path_)) {
    struct stat old{};
    const bool replaces = lstat(path_.c_str(), &old) == 0 && !S_ISLNK(old.st_mode);
    if (replaces && !S_ISREG(old.st_mode))
      throw Error(ErrorKind::io, "cannot write " + path_ + ": it is there, and is not a regular file");
    const auto folder = parent_path(absolute_path(path_));
    make_folders(folder);
#ifdef O_TMPFILE
    // A file with no name leaves nothing behind, even after kill -9.
    if (path_exists("/proc/self/fd")) file_ = File(open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666), path_);
#endif
    named_ = !file_.is_open();
    if (named_) file_ = File::open_with(partial_, O_WRONLY | O_CREAT | O_EXCL, 0666);
    if (replaces) fchmod(file_.descriptor(), old.st_mode & 0777U);
  }

  ~FolderUpload() override {
    if (named_) unlink(partial_.c_str());
  }

  void put(std::size_t, std::uint64_t offset, std::string_view bytes) override { file_.write_at(offset, bytes); }

  void finish(const std::string&) override {
    const auto handle = fmt::format("/proc/self/fd/{}", file_.descriptor());
    named_ = named_ || linkat(AT_FDCWD, handle.c_str(), AT_FDCWD, partial_.c_str(), AT_SYMLINK_FOLLOW) == 0;
    if (!named_ || std::rename(partial_.c_str(), path_.c_str()) != 0) throw errno_error("cannot write " + path_);
    named_ = false;
  }

 private:
  std::string path_;
  std::string partial_;
  File file_;
  bool named_ = false;
};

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
    struct stat status{};
    if (fstat(file.descriptor(), &status) != 0 || bytes.size() != size ||
        (!version.empty() && version != version_of(status))) {
      throw Error(ErrorKind::io, path + " changed while it was being read", "try again");
    }
    return bytes;
  }

  [[nodiscard]] Layout layout(std::uint64_t) const override { return {.needs_md5 = false}; }

  std::unique_ptr<Upload> begin(const std::string& path, std::uint64_t, const std::string&) override {
    return std::make_unique<FolderUpload>(path);
  }

 private:
  // `above` holds the real paths of the folders that lead here.
  void walk(const std::string& folder, const std::string& prefix, const Strings& above, bool recursive,
            const std::function<void(Entry)>& visit) {
    for (const auto& name : list_folder(folder)) {
      const auto path = join_path(folder, name);
      if (auto entry = stat(path)) {
        entry->name = prefix + name;
        if (!is_partial_name(name)) visit(std::move(*entry));
      } else if (is_folder(path) && !recursive) {
        visit({.name = name, .is_folder = true});
      } else if (is_folder(path)) {
        auto trail = above;
        if (contains(above, trail.emplace_back(real_path(path))))
          throw usage_error(path + " is a link to a folder above it", "remove that loop");
        walk(path, prefix + name + "/", trail, true, visit);
      } else {
        reporter_.warn(
            fmt::format("left out {}: {}", path, path_exists(path) ? "not a regular file" : "its link leads nowhere"));
      }
    }
  }

  Reporter& reporter_;
};

}  // namespace

std::unique_ptr<Store> make_folder_store(Reporter& reporter) { return std::make_unique<FolderStore>(reporter); }

}  // namespace train
