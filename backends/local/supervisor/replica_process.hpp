#pragma once

#include <sys/types.h>

#include <csignal>
#include <string>

#include "backends/local/supervisor/process_tag.hpp"
#include "core/base/text.hpp"
#include "core/os/files.hpp"
#include "core/os/paths.hpp"

namespace train::local {

// One replica's process, in a process group of its own together with whatever it starts.
class ReplicaProcess {
 public:
  // Starts it, with its stdout and stderr going to one pipe.
  ReplicaProcess(const Strings& command, const StringMap& environment, const Path& directory, ProcessTag tag);

  [[nodiscard]] pid_t id() const { return id_; }
  // Whether `id` is this process, and it has not been reaped yet.
  [[nodiscard]] bool is_running_as(pid_t id) const { return is_running_ && id == id_; }
  // Call it once the process is reaped. What it started is asked to end too, as in a container.
  void note_exit(int exit_code);
  // One that is killed with its group is not reaped by itself, so that is what this says until `note_exit`.
  [[nodiscard]] int exit_code() const { return exit_code_; }

  // Call it often: an empty group's ID may be given to an unrelated process, which must never be signalled.
  void forget_group_if_empty();
  // Whether the process, or anything that it started, may still be running.
  [[nodiscard]] bool has_group() const { return has_group_; }

  // Sends SIGTERM to the process alone, which can then shut its children down in order.
  void terminate() const;
  // Sends SIGKILL to the whole group.
  void kill_group() const;

  // Negative once the output has ended, which poll() skips.
  [[nodiscard]] int output_descriptor() const { return output_.descriptor(); }
  // Reads once, without blocking. Empty when there is nothing to read for now, or the output has ended.
  std::string read_output();
  void close_output() { output_ = File(); }

 private:
  // Also the ID of its process group.
  pid_t id_ = 0;
  bool is_running_ = true;
  int exit_code_ = 128 + SIGKILL;
  bool has_group_ = true;
  File output_;
};

}  // namespace train::local
