#include "backends/local/inside/replica_access.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "backends/local/inside/foreground.hpp"
#include "backends/local/inside/loopback_access.hpp"
#include "backends/local/inside/replica_tree.hpp"
#include "backends/local/inside/replica_usage.hpp"
#include "core/launcher/exit_code.hpp"
#include "core/os/environment.hpp"
#include "core/os/terminal_mode.hpp"

namespace train::local {
namespace {

// Whether a shell in `folder` with this PATH would find it.
bool has_command(const std::string& name, const Path& folder, const std::string& path) {
  if (contains(name, "/")) return path_exists(folder / name);
  const auto holds_it = [&](const std::string& entry) { return find_program(folder / entry / name).has_value(); };
  return std::ranges::any_of(split(path, ":"), holds_it);
}

Strings command_to_start(const Replica& replica, Strings words, const Path& folder, const std::string& path) {
  if (words.empty()) {
    // A start-up file could put another Python in front of the program's.
    words = has_command("bash", folder, path) ? Strings{"bash", "--norc"} : Strings{"/bin/sh"};
  }
  if (!has_command(words.front(), folder, path)) throw CommandNotFound(replica, words);

  // The shell searches the program's PATH rather than ours, and says why a file cannot be run.
  Strings command{"/bin/sh", "-c", R"(exec "$@")", "sh"};
  append(command, words);
  return command;
}

class LocalReplicas : public LoopbackAccess {
 public:
  LocalReplicas(JobFolder folder, Context& context) : folder_(std::move(folder)), context_(context) {}

  int run(const ReplicaStatus& replica, const ReplicaCommand& command) override {
    const auto program = await_program(replica);
    if (!program.variables) context_.reporter.warn(describe_unreadable_variables(replica.replica));
    if (!is_folder(program.folder)) {
      throw Error(ErrorKind::io, fmt::format("the folder of {} has been deleted", replica.replica.name()));
    }

    auto variables = command.variables;
    variables["PWD"] = program.folder;
    variables.merge(program.variables.value_or(whole_environment()));
    const auto words = command_to_start(replica.replica, command.words, program.folder, lookup(variables, "PATH"));
    const auto enter_folder = [&] {
      if (chdir(program.folder.c_str()) != 0) _exit(kLauncherExitCode);
    };

    // A command that is killed may leave the terminal in any mode.
    std::optional<SavedTerminalMode> terminal_mode;
    if (command.has_terminal) terminal_mode.emplace(command.input);
    return run_in_foreground({.command = words,
                              .environment = variables,
                              .input = command.input,
                              .output = command.output,
                              .errors = command.errors,
                              .prepare = enter_folder});
  }

  ReplicaUsage measure(const ReplicaStatus& replica) override {
    constexpr Seconds kInterval{1};
    auto& clock = context_.clock;
    const double earlier_cpu_seconds = cpu_seconds(require_processes(replica));
    const auto start = clock.steady_now();
    clock.sleep(kInterval);
    const auto processes = require_processes(replica);
    const std::chrono::duration<double> elapsed = clock.steady_now() - start;

    // An orphan that ends takes its time with it.
    const double used_seconds = std::max(cpu_seconds(processes) - earlier_cpu_seconds, 0.0);
    ReplicaUsage usage{.cpu_cores = used_seconds / elapsed.count(), .memory_bytes = resident_bytes(processes)};

    add_gpus(usage);
    const auto variables = find_program_context(folder_, processes).value_or(ProgramContext()).variables;
    if (variables && variables->contains("CUDA_VISIBLE_DEVICES")) {
      keep_visible_gpus(usage.gpus, variables->at("CUDA_VISIBLE_DEVICES"));
    }
    return usage;
  }

 private:
  [[nodiscard]] std::vector<ProcessInfo> require_processes(const ReplicaStatus& replica) const {
    auto processes = replica_processes(folder_, replica);
    if (!processes.empty()) return processes;
    throw Error(ErrorKind::rejected, fmt::format("cannot find the process of {} in /proc", replica.replica.name()),
                "it may have just ended, or run on another machine that shares this home folder");
  }

  // Between two steps of a replica's preparation there is, for a moment, no process that has its variables.
  [[nodiscard]] ProgramContext await_program(const ReplicaStatus& replica) const {
    constexpr Seconds kMaxWait{1};
    constexpr Milliseconds kPause{20};
    const Deadline deadline(context_.clock, kMaxWait);
    while (true) {
      const auto program = find_program_context(folder_, require_processes(replica));
      if (program && program->variables) return *program;
      if (deadline.passed()) return program.value_or(ProgramContext{.folder = folder_.path()});
      context_.clock.sleep(kPause);
    }
  }

  JobFolder folder_;
  Context& context_;
};

}  // namespace

std::unique_ptr<ReplicaAccess> make_replica_access(JobFolder folder, Context& context) {
  return std::make_unique<LocalReplicas>(std::move(folder), context);
}

}  // namespace train::local
