#include "backends/local/state/state_files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include <cerrno>
#include <string>

#include "core/base/error.hpp"
#include "core/base/units.hpp"

namespace train::local {

File open_if_present(const Path& path, int flags) {
  const int descriptor = open(path.c_str(), flags | O_CLOEXEC);
  if (descriptor < 0 && errno != ENOENT && errno != ENOTDIR) throw errno_error("cannot open " + path.string());
  return {descriptor, path};
}

bool is_same_file(const File& file, const Path& path) {
  struct stat opened{};
  struct stat named{};
  if (fstat(file.descriptor(), &opened) != 0 || stat(path.c_str(), &named) != 0) return false;
  return opened.st_dev == named.st_dev && opened.st_ino == named.st_ino;
}

bool is_older_than(const Path& path, Seconds age, Time now) {
  struct stat info{};
  return stat(path.c_str(), &info) == 0 && now - Time(Seconds(info.st_mtime)) > age;
}

bool try_lock(const File& file, int kind) { return flock(file.descriptor(), kind | LOCK_NB) == 0; }

void allocate_file(const Path& path, std::size_t size) {
  const auto file = File::open_with(path, O_WRONLY | O_CREAT);
#ifdef __linux__
  // A copy-on-write file system needs new space to overwrite written zeros, but not to fill allocated ones.
  if (fallocate(file.descriptor(), 0, 0, static_cast<off_t>(size)) == 0) return;
#endif
  file.write(std::string(size, '\0'));
}

bool is_disk_full(const Path& path) {
  constexpr std::size_t kSmallFile = 64 * kKiB;
  struct statvfs disk{};
  if (statvfs(path.c_str(), &disk) != 0) return false;

  // A total of 0 means that there is no such limit.
  const bool lacks_space = disk.f_blocks > 0 && disk.f_bavail * disk.f_frsize < kSmallFile;
  const bool lacks_inodes = disk.f_files > 0 && disk.f_favail == 0;
  return lacks_space || lacks_inodes;
}

}  // namespace train::local
