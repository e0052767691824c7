#include "backends/local/inside/container_access.hpp"

#include <fmt/format.h>

#include <utility>

#include "backends/common/inside/container_usage.hpp"
#include "backends/common/inside/enter.hpp"
#include "backends/common/inside/start_report.hpp"
#include "backends/local/containers/engine.hpp"
#include "backends/local/inside/foreground.hpp"
#include "backends/local/inside/loopback_access.hpp"
#include "core/os/environment.hpp"
#include "core/os/random.hpp"

namespace train::local {
namespace {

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
    const int exit_code = run_attached(replica, command, through_enter_script(command, work, report_file));

    auto line = is_file(report_file) ? read_file(report_file) : "";
    remove_tree(report_file);
    const auto report = take_start_report(line);
    if (!report) return exit_code;
    if (!report->has_command) throw CommandNotFound(replica.replica, command.words);
    if (!report->has_program_variables) context_.reporter.warn(describe_unreadable_variables(replica.replica));

    // An engine leaves a command running when its client has been ended.
    if (exit_code != 0) {
      const auto script = fmt::format("kill -0 {0} && {{ kill -HUP -{0} || kill -HUP {0}; }}", report->process);
      run_quietly(exec_command(replica, {}, {"/bin/sh", "-c", script}), {});
    }
    return exit_code;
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

  [[nodiscard]] int run_attached(const ReplicaStatus& replica, const ReplicaCommand& command,
                                 const Strings& words) const {
    Strings options;
    if (command.input >= 0) options.emplace_back("--interactive");
    if (command.has_terminal) options.emplace_back("--tty");
    return run_in_foreground({.command = exec_command(replica, options, words),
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
