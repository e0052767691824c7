#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/base/error.hpp"

namespace train {

// Owns a file descriptor, which child programs do not inherit.
class File {
 public:
  File() = default;
  File(int descriptor, std::string name);
  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  // `failure` is the kind of error when the file is not there or not ours to read.
  static File open(const std::string& path, ErrorKind failure = ErrorKind::io);
  static File open_with(const std::string& path, int flags, unsigned mode = 0600);
  // A scratch file with no name, gone when closed.
  static File temporary();

  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] bool is_open() const { return descriptor_ >= 0; }
  [[nodiscard]] std::uint64_t size() const;
  // One read: 0 at the end.
  std::size_t read_some(char* buffer, std::size_t size) const;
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

std::string read_file(const std::string& path, ErrorKind failure = ErrorKind::io);
// Readers see the old content or the new, never a part.
void write_file_atomically(const std::string& path, std::string_view bytes, unsigned mode = 0600);

}  // namespace train
