#include "backends/local/inside/container_access.hpp"

#include <sys/wait.h>

#include <cerrno>
#include <csignal>
#include <utility>

#include "backends/common/inside/container_usage.hpp"
#include "backends/common/inside/enter.hpp"
#include "backends/common/inside/start_report.hpp"
#include "backends/local/containers/engine.hpp"
#include "backends/local/inside/loopback_access.hpp"
#include "core/os/environment.hpp"
#include "core/os/process.hpp"
#include "core/os/random.hpp"
#include "core/os/signals.hpp"

namespace train::local {
namespace {

std::optional<StartReport> take_report(const Path& file) {
  auto line = is_file(file) ? read_file(file) : "";
  remove_tree(file);
  return take_start_report(line);
}

class ContainerReplicas : public LoopbackAccess {
 public:
  ContainerReplicas(JobFolder folder, const JobRecord& record, Context& context)
      : folder_(std::move(folder)),
        engine_(record.container_engine),
        instance_(record.status.instance),
        context_(context) {}

  int run(const ReplicaStatus& replica, const ReplicaCommand& command) override {
    constexpr std::size_t kNameDigits = 8;
    const auto work = folder_.work(replica.replica);
    const auto report_file = work / (".exec-" + random_hex(kNameDigits));
    const pid_t client = start_attached(replica, command, through_enter_script(command, work, report_file));
    int status = 0;
    try {
      while (waitpid(client, &status, 0) < 0 && errno == EINTR) throw_if_interrupted();
      throw_if_interrupted();
    } catch (const Error& cause) {
      // An engine leaves a command running when its client has gone.
      forget_interruption();
      if (const auto report = take_report(report_file); report && report->process > 1) {
        run_quietly(exec_command(replica, {}, stop_command(report->process, cause)), {});
      }
      if (waitpid(client, nullptr, WNOHANG) == 0) kill(client, SIGTERM);
      throw;
    }

    const auto report = take_report(report_file).value_or(StartReport());
    if (!report.has_command) throw CommandNotFound(replica.replica, command.words);
    if (!report.has_program_variables) context_.reporter.warn(describe_unreadable_variables(replica.replica));
    return exit_code_of(status);
  }

  ReplicaUsage measure(const ReplicaStatus& replica) override {
    const auto result = run_quietly(exec_command(replica, {}, measure_command()), {});
    if (result.exit_code != 0) throw Error(ErrorKind::rejected, "its container is not running, or has no shell");
    return read_measurements(result.output);
  }

 private:
  [[nodiscard]] Strings exec_command(const ReplicaStatus& replica, const Strings& options, const Strings& words) const {
    Strings command{engine_, "exec"};
    append(command, options);
    command.push_back(container_name(instance_, replica.replica.name()));
    append(command, words);
    return command;
  }

  [[nodiscard]] pid_t start_attached(const ReplicaStatus& replica, const ReplicaCommand& command,
                                     const Strings& words) const {
    Strings options;
    if (command.input >= 0) options.emplace_back("--interactive");
    if (command.has_terminal) options.emplace_back("--tty");
    return start_process({.command = exec_command(replica, options, words),
                          .environment = whole_environment(),
                          .input = command.input,
                          .output = command.output,
                          .errors = command.errors});
  }

  JobFolder folder_;
  std::string engine_;
  std::string instance_;
  Context& context_;
};

}  // namespace

std::unique_ptr<ReplicaAccess> make_container_access(JobFolder folder, const JobRecord& record, Context& context) {
  return std::make_unique<ContainerReplicas>(std::move(folder), record, context);
}

}  // namespace train::local
