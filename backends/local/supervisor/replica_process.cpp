#include "backends/local/supervisor/replica_process.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <utility>

#include "backends/local/supervisor/descendants.hpp"
#include "core/launcher/exit_code.hpp"
#include "core/os/process.hpp"

namespace train::local {

ReplicaProcess::ReplicaProcess(const Strings& command, const StringMap& environment, const Path& directory,
                               ProcessTag tag) {
  const auto no_directory = "train: cannot enter the folder " + directory.string() + "\n";
  const auto prepare_child = [&] {
    setpgid(0, 0);
    die_with_parent();
    tag_this_process(tag);
    if (chdir(directory.c_str()) == 0) return;
    [[maybe_unused]] const auto written = write(STDERR_FILENO, no_directory.data(), no_directory.size());
    _exit(kLauncherExitCode);
  };

  Pipe pipe;
  id_ = start_process({.command = command,
                       .environment = environment,
                       .output = pipe.writer.descriptor(),
                       .errors = pipe.writer.descriptor(),
                       .prepare = prepare_child});
  // Parent and child both create the group, so that it exists whichever of them runs first.
  setpgid(id_, id_);

  output_ = std::move(pipe.reader);
  fcntl(output_.descriptor(), F_SETFL, O_NONBLOCK);
}

void ReplicaProcess::note_exit(int exit_code) {
  exit_code_ = exit_code;
  is_running_ = false;
  killpg(id_, SIGTERM);
}

void ReplicaProcess::forget_group_if_empty() {
  if (is_running_ || !has_group_) return;
  has_group_ = killpg(id_, 0) == 0;  // signal 0 only tests for a member
}

void ReplicaProcess::terminate() const {
  if (is_running_) kill(id_, SIGTERM);
}

void ReplicaProcess::kill_group() const {
  if (has_group_) killpg(id_, SIGKILL);
}

std::string ReplicaProcess::read_output() {
  if (!output_.is_open()) return {};

  constexpr std::size_t kPipeCapacity = 65'536;
  std::array<char, kPipeCapacity> buffer;
  const auto count = read(output_.descriptor(), buffer.data(), buffer.size());
  if (count == 0) close_output();
  if (count <= 0) return {};
  return {buffer.data(), static_cast<std::size_t>(count)};
}

}  // namespace train::local
