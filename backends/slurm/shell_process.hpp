#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <utility>

#include "core/base/text.hpp"
#include "core/os/files.hpp"

namespace train::slurm {

// A program whose input and output are one socket. It is ended along with this.
class ShellProcess {
 public:
  explicit ShellProcess(const Strings& command);
  ShellProcess(const ShellProcess&) = delete;
  ShellProcess& operator=(const ShellProcess&) = delete;
  ~ShellProcess();

  // False if it has ended. These two block, until a signal or the TimeLimit.
  bool write(std::string_view bytes);
  // What it prints up to the next `mark`, which is dropped. Nothing if it ends first.
  std::optional<std::string> read_until(const std::string& mark);
  [[nodiscard]] std::string errors() const;
  // What has been read beyond the last mark.
  std::string take_unread() { return std::exchange(unread_, {}); }
  // For a caller that goes on by itself. The socket does not block.
  File take_socket() { return std::move(socket_); }

 private:
  void wait_for(short events) const;

  pid_t process_ = 0;
  File socket_;
  File errors_;
  std::string unread_;
};

}  // namespace train::slurm
