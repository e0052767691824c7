#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/commands/commands.hpp"
#include "cli/commands/common/connection.hpp"
#include "cli/commands/common/replica_choice.hpp"
#include "cli/flags/common_flags.hpp"
#include "core/os/environment.hpp"
#include "core/os/terminal_mode.hpp"

namespace train::cli {
namespace {

// As a shell has them.
constexpr int kCommandNotFoundCode = 127;
constexpr int kKilledCode = 137;

bool has_input_to_send() {
  struct stat input{};
  struct stat null_device{};
  if (fstat(STDIN_FILENO, &input) != 0) return false;
  const bool is_null_device =
      S_ISCHR(input.st_mode) && stat("/dev/null", &null_device) == 0 && input.st_rdev == null_device.st_rdev;
  return !is_null_device && !is_in_background_of(STDIN_FILENO);
}

ReplicaCommand command_on_our_streams(const Invocation& invocation, const JobStatus& job, const Replica& replica) {
  ReplicaCommand command{.words = invocation.program_args.value_or(Strings())};
  if (has_input_to_send()) command.input = STDIN_FILENO;

  // A terminal would merge the two outputs and add carriage returns, which spoils one that goes to a file.
  const auto& terminal = invocation.terminal;
  const bool sends_terminal = command.input == STDIN_FILENO && isatty(STDIN_FILENO) == 1;
  command.has_terminal = sends_terminal && terminal.is_terminal(Stream::out) && terminal.is_terminal(Stream::err);
  if (!command.has_terminal) return command;

  command.variables["TERM"] = environment_or("TERM", "xterm");
  if (command.words.empty()) command.variables["PS1"] = fmt::format("{}/{} $ ", job.name, replica.name());
  return command;
}

void run_exec(Invocation& invocation) {
  // A target's --format is meant for other commands.
  if (invocation.command_line.has(kFormat))
    throw usage_error("a command's output is printed as it is, with no --format");
  require_replica_access(invocation, "exec");
  auto session = open_session(invocation);
  session.service().expect_command();
  const auto job = require_job(invocation, session, invocation.operands[0]);
  const auto access = open_replicas(invocation, session, job);
  const auto replica = chosen_running_replica(invocation, job);

  const auto command = command_on_our_streams(invocation, job, replica.replica);
  try {
    invocation.exit_code = access->run(replica, command);
  } catch (const CommandNotFound& error) {
    invocation.terminal.report(error);
    invocation.exit_code = kCommandNotFoundCode;
  }
  if (command.has_terminal && invocation.exit_code == kKilledCode) {
    invocation.terminal.note(
        fmt::format("the command was killed; {} may have ended, or run out of memory", replica.replica.name()));
  }
}

constexpr std::string_view kExecExamples = R"(
# A shell in the chief, with the program's folder and variables
train exec od_01

# One command in another replica
train exec od_01 --replica worker-1 -- nvidia-smi)";

}  // namespace

Command exec_command() {
  return {.name = "exec",
          .summary = "Open a shell, or run a command, in the chief or another replica",
          .examples = kExecExamples,
          .operands = {{"NAME", Operand::Kind::job}},
          .trailing_words = "COMMAND",
          .flags = concatenate({connection_flags(), {&kChosenReplicas}}),
          .prints_records = false,
          .run = run_exec};
}

}  // namespace train::cli
