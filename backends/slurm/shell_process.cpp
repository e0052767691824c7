#include "backends/slurm/shell_process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>

#include "core/base/units.hpp"
#include "core/os/environment.hpp"
#include "core/os/process.hpp"
#include "core/os/signals.hpp"
#include "core/os/time_limit.hpp"

namespace train::slurm {

ShellProcess::ShellProcess(const Strings& command) : errors_(memfd_create("errors", MFD_CLOEXEC), command.front()) {
  if (!errors_.is_open()) throw errno_error("cannot create a file in memory");
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) throw errno_error("cannot create a socket");
  socket_ = File(ends[0], command.front());
  const File other_end(ends[1], command.front());
  fcntl(socket_.descriptor(), F_SETFL, O_NONBLOCK);
  process_ = start_process({.command = command,
                            .environment = whole_environment(),
                            .input = other_end.descriptor(),
                            .output = other_end.descriptor(),
                            .errors = errors_.descriptor()});
}

ShellProcess::~ShellProcess() {
  socket_ = File();
  discard_process(process_);
}

void ShellProcess::wait_for(short events) const {
  // In slices, because a signal may be delivered to another thread and leave this one waiting.
  constexpr int kSliceMilliseconds = 100;
  pollfd request{.fd = socket_.descriptor(), .events = events};
  do {
    throw_if_out_of_time("the login node");
    throw_if_interrupted();
  } while (poll(&request, 1, kSliceMilliseconds) <= 0);
}

bool ShellProcess::write(std::string_view bytes) {
  while (!bytes.empty()) {
    wait_for(POLLOUT);
    const auto sent = send(socket_.descriptor(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EAGAIN && errno != EINTR) return false;
    if (sent > 0) bytes.remove_prefix(static_cast<std::size_t>(sent));
  }
  return true;
}

std::optional<std::string> ShellProcess::read_until(const std::string& mark) {
  std::size_t searched = 0;
  while (true) {
    const auto found = unread_.find(mark, searched);
    if (found != std::string::npos) {
      auto text = unread_.substr(0, found);
      unread_.erase(0, found + mark.size());
      return text;
    }
    searched = unread_.size() - std::min(unread_.size(), mark.size());

    wait_for(POLLIN);
    std::array<char, 64 * kKiB> buffer;
    const auto count = recv(socket_.descriptor(), buffer.data(), buffer.size(), 0);
    if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR)) return std::nullopt;
    if (count > 0) unread_.append(buffer.data(), static_cast<std::size_t>(count));
  }
}

std::string ShellProcess::errors() const {
  const auto size = std::min<std::uint64_t>(errors_.size(), 64 * kKiB);
  return errors_.read_at(errors_.size() - size, size);
}

}  // namespace train::slurm
