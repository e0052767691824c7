#include "core/os/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <utility>

#include "core/base/units.hpp"
#include "core/os/environment.hpp"
#include "core/os/signals.hpp"

namespace train {
namespace {

// Repeats a read or write that a signal has cut off, unless that signal ends the command. Returns the byte count.
template <typename SystemCall>
std::size_t retry_on_signal(SystemCall system_call, const char* action, const std::string& file_name) {
  while (true) {
    const auto count = system_call();
    if (count >= 0) return static_cast<std::size_t>(count);
    if (errno != EINTR) {
      const auto kind = errno == EPIPE ? ErrorKind::closed_pipe : ErrorKind::io;
      throw errno_error(action + file_name, kind);
    }
    throw_if_interrupted();
  }
}

}  // namespace

File::File(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {}

File::File(File&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)), name_(std::move(other.name_)) {}

File& File::operator=(File&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  std::swap(name_, other.name_);
  return *this;
}

File::~File() {
  if (is_open()) close(descriptor_);
}

File File::open(const Path& path, ErrorKind failure) {
  File file(::open(path.c_str(), O_RDONLY | O_CLOEXEC), path);
  // Opening a named pipe waits for its writer.
  if (!file.is_open() && errno == EINTR) throw_if_interrupted();
  if (!file.is_open()) throw errno_error("cannot read " + file.name_, failure);

  struct stat info{};
  const bool opened_folder = fstat(file.descriptor_, &info) == 0 && S_ISDIR(info.st_mode);
  if (opened_folder) throw Error(failure, file.name_ + " is a folder, not a file");
  return file;
}

File File::open_with(const Path& path, int flags, unsigned mode) {
  File file(::open(path.c_str(), flags | O_CLOEXEC, mode), path);
  if (!file.is_open()) throw errno_error("cannot open " + file.name_);
  return file;
}

File File::temporary() {
  const auto folder = environment_or("TMPDIR", "/tmp");
  auto path = folder + "/train-XXXXXX";
  File file(mkostemp(path.data(), O_CLOEXEC), "a temporary file in " + folder);
  if (!file.is_open()) throw errno_error("cannot create " + file.name_);
  unlink(path.c_str());
  return file;
}

std::uint64_t File::size() const {
  struct stat info{};
  if (fstat(descriptor_, &info) != 0) throw errno_error("cannot read " + name_);
  return static_cast<std::uint64_t>(info.st_size);
}

std::size_t File::read_some(char* buffer, std::size_t size) const {
  const auto read_once = [&] { return ::read(descriptor_, buffer, size); };
  return retry_on_signal(read_once, "cannot read ", name_);
}

std::string File::read_up_to(std::size_t limit) const {
  std::string bytes;
  std::array<char, 64 * kKiB> buffer;
  while (bytes.size() < limit) {
    const auto count = read_some(buffer.data(), std::min(buffer.size(), limit - bytes.size()));
    if (count == 0) break;
    bytes.append(buffer.data(), count);
  }
  return bytes;
}

std::string File::read_at(std::uint64_t offset, std::size_t size) const {
  std::string bytes(size, '\0');
  std::size_t filled = 0;
  const auto read_more = [&] {
    return pread(descriptor_, bytes.data() + filled, size - filled, static_cast<off_t>(offset + filled));
  };
  while (filled < size) {
    const auto count = retry_on_signal(read_more, "cannot read ", name_);
    if (count == 0) break;
    filled += count;
  }
  bytes.resize(filled);
  return bytes;
}

void File::write(std::string_view bytes) const {
  const auto write_more = [&] { return ::write(descriptor_, bytes.data(), bytes.size()); };
  while (!bytes.empty()) {
    const auto count = retry_on_signal(write_more, "cannot write ", name_);
    bytes.remove_prefix(count);
  }
}

void File::write_at(std::uint64_t offset, std::string_view bytes) const {
  const auto write_more = [&] { return pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset)); };
  while (!bytes.empty()) {
    const auto count = retry_on_signal(write_more, "cannot write ", name_);
    bytes.remove_prefix(count);
    offset += count;
  }
}

Pipe::Pipe() {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) throw errno_error("cannot create a pipe");
  for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
  reader = File(ends[0], "a pipe");
  writer = File(ends[1], "a pipe");
}

std::string read_file(const Path& path, ErrorKind failure) { return File::open(path, failure).read_up_to(SIZE_MAX); }

void write_file_atomically(const Path& path, std::string_view bytes, unsigned mode) {
  const auto temporary = path.string() + ".new-" + std::to_string(getpid());
  try {
    File::open_with(temporary, O_WRONLY | O_CREAT | O_TRUNC, mode).write(bytes);
    if (std::rename(temporary.c_str(), path.c_str()) != 0) throw errno_error("cannot write " + path.string());
  } catch (const Error&) {
    unlink(temporary.c_str());
    throw;
  }
}

}  // namespace train
