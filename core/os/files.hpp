#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/base/error.hpp"
#include "core/os/paths.hpp"

namespace train {

// Owns a file descriptor, which child programs do not inherit.
class File {
 public:
  File() = default;
  // `name` is what error messages call the file.
  File(int descriptor, std::string name);
  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  // For reading. `failure` is the kind of error to throw if the file is missing or not readable.
  static File open(const Path& path, ErrorKind failure = ErrorKind::io);
  // `flags` and `mode` are those of open(2).
  static File open_with(const Path& path, int flags, unsigned mode = 0600);
  // A temporary file with no name, which is deleted when it is closed.
  static File temporary();

  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] bool is_open() const { return descriptor_ >= 0; }
  [[nodiscard]] std::uint64_t size() const;

  // A single read. Returns the number of bytes, 0 at the end of the file.
  std::size_t read_some(char* buffer, std::size_t size) const;
  // Reads until the file ends or `limit` bytes have been read.
  [[nodiscard]] std::string read_up_to(std::size_t limit) const;
  // Shorter than `size` only at the end of the file.
  [[nodiscard]] std::string read_at(std::uint64_t offset, std::size_t size) const;

  void write(std::string_view bytes) const;
  void write_at(std::uint64_t offset, std::string_view bytes) const;

 private:
  int descriptor_ = -1;
  std::string name_;
};

struct Pipe {
  Pipe();
  File reader;
  File writer;
};

// The bytes as they are. For a file that a person wrote, use read_text_file.
std::string read_file(const Path& path, ErrorKind failure = ErrorKind::io);
// Readers see the old content or the new, never a part.
void write_file_atomically(const Path& path, std::string_view bytes, unsigned mode = 0600);

}  // namespace train
