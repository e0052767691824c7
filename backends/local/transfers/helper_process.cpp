#include "backends/local/transfers/helper_process.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <mutex>
#include <set>

#include "backends/local/supervisor/descendants.hpp"
#include "backends/local/supervisor/stop_signals.hpp"
#include "core/base/redaction.hpp"
#include "core/base/unicode.hpp"
#include "core/os/process.hpp"
#include "core/os/signals.hpp"

namespace train::local {
namespace {

class ChannelReporter : public Reporter {
 public:
  explicit ChannelReporter(const HelperChannel& channel) : channel_(channel) {}

  void debug(std::string_view) override {}
  void note(std::string_view) override {}

  // Each only once, since a folder is copied again and again.
  void warn(std::string_view message) override {
    const std::scoped_lock lock(mutex_);
    const bool is_new = sent_.emplace(message).second;
    if (is_new) channel_.send(HelperMessage::Kind::warning, message);
  }

 private:
  const HelperChannel& channel_;
  std::mutex mutex_;
  std::set<std::string> sent_;
};

[[noreturn]] void run_helper(Context& context, HelperChannel supervisor, const std::vector<int>& kept_descriptors,
                             const std::function<void(const HelperContext&)>& work) {
  try {
    // A helper's last task comes after the signal that stops the job.
    catch_stop_signals();
    detach_from_caller(kept_descriptors);
    forget_interruption();

    ChannelReporter reporter(supervisor);
    Stores stores(context.http, context.logins, reporter);
    work({.supervisor = supervisor, .stores = stores, .clock = context.clock});
  } catch (const std::exception& error) {
    supervisor.send(HelperMessage::Kind::failed, error.what());
  }
  _exit(0);
}

}  // namespace

// A message is one line: the message type, then the text.
void HelperChannel::send(HelperMessage::Kind kind, std::string_view text) const {
  constexpr std::size_t kMaxLength = 1000;
  const auto line = static_cast<char>(kind) + first_characters(printable(redact(text)), kMaxLength) + "\n";
  while (::send(descriptor(), line.data(), line.size(), MSG_NOSIGNAL) < 0) {
    if (errno != EINTR) return;
  }
}

std::vector<HelperMessage> HelperChannel::receive(Milliseconds timeout) {
  pollfd source{.fd = descriptor(), .events = POLLIN};
  if (!is_open() || poll(&source, 1, static_cast<int>(timeout.count())) <= 0) return {};

  std::array<char, 16 * kKiB> buffer;
  const auto count = read(descriptor(), buffer.data(), buffer.size());
  if (count <= 0) {
    if (count == 0 || errno != EINTR) socket_ = File();
    return {};
  }

  std::vector<HelperMessage> messages;
  lines_.feed({buffer.data(), static_cast<std::size_t>(count)}, [&](std::string_view line) {
    messages.push_back({.kind = static_cast<HelperMessage::Kind>(line.at(0)), .text = std::string(line.substr(1))});
  });
  return messages;
}

HelperChannel start_helper(Context& context, std::vector<int> kept_descriptors,
                           const std::function<void(const HelperContext&)>& work) {
  constexpr std::string_view kFailure = "cannot start a process to copy the job's files";
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) throw errno_error(kFailure);
  HelperChannel to_helper(File(ends[0], "a socket"));
  HelperChannel to_supervisor(File(ends[1], "a socket"));
  kept_descriptors.push_back(to_supervisor.descriptor());

  const pid_t child = fork();
  if (child < 0) throw errno_error(kFailure);
  if (child == 0) run_helper(context, std::move(to_supervisor), kept_descriptors, work);
  return to_helper;
}

std::string cause_of(const Error& error) {
  const std::string message = error.what();
  return error.hint().empty() ? message : message + "; " + replace_all(error.hint(), "\n", "; ");
}

}  // namespace train::local
