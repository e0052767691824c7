#pragma once

#include <poll.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/backend/status.hpp"
#include "core/base/error.hpp"

namespace train {

struct ReplicaCommand {
  // None for a shell: bash if there is one.
  Strings words;
  // Set on top of the program's own. They may be seen in a URL or on a command line, so none is a secret.
  StringMap variables;
  // File descriptors. An input of -1 means none.
  int input = -1;
  int output = 1;
  int errors = 2;
  // Whether all three are the user's terminal.
  bool has_terminal = false;
};

// The replica has no such command, or no shell.
class CommandNotFound : public Error {
 public:
  CommandNotFound(const Replica& replica, const Strings& words);
};

// The warning for a command that runs without the variables of the replica's program.
std::string describe_unreadable_variables(const Replica& replica);

// One TCP connection to a port of a replica. Nothing in it blocks: wait with poll(2), and then call `pump`.
class Tunnel {
 public:
  virtual ~Tunnel() = default;

  // Queues bytes. A caller with much to send waits until `queued_bytes` is small.
  virtual void write(std::string_view bytes) = 0;
  [[nodiscard]] virtual std::size_t queued_bytes() const = 0;
  // Tells the other end that no more bytes will follow the queued ones. False if it cannot be told.
  virtual bool close_input() = 0;

  [[nodiscard]] virtual pollfd poll_request() const = 0;
  // Sends what it can, and returns some of what has arrived. Throws if the connection breaks or is refused.
  virtual std::string pump() = 0;
  // Whether the other end has closed the connection, and `pump` has returned all that it sent.
  [[nodiscard]] virtual bool is_closed() const = 0;
};

class NothingListens : public Error {
 public:
  NothingListens(const Replica& replica, int port);
};

// A figure that is missing could not be read.
struct GpuUsage {
  int index = 0;
  std::string uuid;
  std::string model;
  std::optional<std::int64_t> busy_percent;
  std::optional<std::int64_t> used_bytes;
  std::optional<std::int64_t> total_bytes;
};

struct ReplicaUsage {
  // Averaged over about a second.
  double cpu_cores = 0;
  // The working set, which leaves out cached files that are not in use.
  std::int64_t memory_bytes = 0;
  std::optional<std::int64_t> memory_limit;
  // Those that the replica can see.
  std::vector<GpuUsage> gpus;
  // Why there are none, if there is a driver to ask and it has failed.
  std::string gpu_failure;
};

// A way into the running replicas of one job. Each `replica` is from a status of that job, which may be a later one
// than it was opened with. `connect` and `measure` may be called from several threads at once.
class ReplicaAccess {
 public:
  virtual ~ReplicaAccess() = default;

  // Runs a command in the folder of the replica's program and with its variables, and returns the exit code.
  // The command does not outlast an interruption. Throws CommandNotFound.
  virtual int run(const ReplicaStatus& replica, const ReplicaCommand& command) = 0;

  // Whether a replica's ports are those of this machine.
  [[nodiscard]] virtual bool shares_our_ports() const { return false; }
  // Throws if `connect` would not be permitted. It makes no connection, since a debugger accepts only one.
  virtual void check_may_connect(const ReplicaStatus& /*replica*/) {}
  // Connects to a port on the replica's loopback address. It or the tunnel throws NothingListens.
  virtual std::unique_ptr<Tunnel> connect(const ReplicaStatus& replica, int port) = 0;

  // Takes about a second.
  virtual ReplicaUsage measure(const ReplicaStatus& replica) = 0;
};

}  // namespace train
