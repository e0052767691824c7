#include "core/os/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <mutex>

#include "core/base/error.hpp"
#include "core/base/units.hpp"
#include "core/os/environment.hpp"
#include "core/os/files.hpp"
#include "core/os/paths.hpp"
#include "core/os/signals.hpp"
#include "core/os/time_limit.hpp"

namespace train {
namespace {

// A shell's exit codes.
constexpr int kCannotExecute = 126;
constexpr int kKilledBySignal = 128;

// For execve. The pointers point into `words`.
std::vector<char*> as_c_array(Strings& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (auto& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

int wait_for_exit(pid_t process) {
  int status = 0;
  while (waitpid(process, &status, 0) < 0 && errno == EINTR) throw_if_interrupted();
  return exit_code_of(status);
}

// Up to the end of the output, or a little past `limit`.
std::string read_helper_output(const File& pipe, std::size_t limit, const std::string& program) {
  // In slices, because a signal may be delivered to another thread and leave this one waiting.
  constexpr int kSliceMilliseconds = 100;
  std::string output;
  std::array<char, 16 * kKiB> buffer;
  while (output.size() < limit) {
    throw_if_out_of_time(program);
    throw_if_interrupted();
    pollfd readable{.fd = pipe.descriptor(), .events = POLLIN};
    if (poll(&readable, 1, kSliceMilliseconds) <= 0) continue;

    const auto count = pipe.read_some(buffer.data(), buffer.size());
    if (count == 0) break;
    output.append(buffer.data(), count);
  }
  return output;
}

bool has_controlling_terminal() { return File(open("/dev/tty", O_RDONLY | O_CLOEXEC), "the terminal").is_open(); }

// Gives it a moment to clean up, as git does with its lock files.
void stop_helper(pid_t helper, bool with_its_group) {
  constexpr int kMaxPauses = 20;
  constexpr int kPauseMilliseconds = 5;
  const pid_t target = with_its_group ? -helper : helper;
  kill(target, SIGTERM);
  for (int pauses = 0; pauses < kMaxPauses; ++pauses) {
    // Not reaped yet, so that no other process can get its id.
    siginfo_t ended{};
    waitid(P_PID, static_cast<id_t>(helper), &ended, WEXITED | WNOHANG | WNOWAIT);
    if (ended.si_pid == helper) break;
    poll(nullptr, 0, kPauseMilliseconds);
  }
  kill(target, SIGKILL);
  waitpid(helper, nullptr, WNOHANG);
}

bool is_executable(const Path& path) { return is_file(path) && access(path.c_str(), X_OK) == 0; }

// What execve takes, and the descriptors that become the program's stdin, stdout and stderr.
struct Execution {
  std::string program;
  std::vector<char*> argv;
  std::vector<char*> envp;
  std::array<int, 3> streams;
};

// Unlike fork, it does not copy this process, and the program has started when it returns.
pid_t spawn(const Execution& execution) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int target = 0; const int stream : execution.streams)
    posix_spawn_file_actions_adddup2(&actions, stream, target++);

  const auto changed = signals_to_restore();
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &changed);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);

  pid_t child = 0;
  const int failure = posix_spawn(&child, execution.program.c_str(), &actions, &attributes, execution.argv.data(),
                                  execution.envp.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (failure == 0) return child;
  errno = failure;
  throw errno_error("cannot start " + execution.program);
}

pid_t fork_and_prepare(const Execution& execution, const std::function<void()>& prepare) {
  // The child of a process with threads must not allocate.
  const auto failure_message = "train: cannot start " + execution.program + "\n";
  const pid_t child = fork();
  if (child < 0) throw errno_error("cannot start " + execution.program);
  if (child > 0) return child;

  restore_default_signals();
  for (int target = 0; const int stream : execution.streams) dup2(stream, target++);
  prepare();
  execve(execution.program.c_str(), execution.argv.data(), execution.envp.data());

  [[maybe_unused]] const auto written = write(STDERR_FILENO, failure_message.data(), failure_message.size());
  _exit(kCannotExecute);
}

}  // namespace

std::optional<std::string> find_program(const std::string& name) {
  if (contains(name, "/")) {
    if (is_executable(name)) return name;
    return std::nullopt;
  }
  for (const auto& folder : split(environment_or("PATH", "/usr/bin:/bin"), ":")) {
    const auto path = Path(folder) / name;
    if (is_executable(path)) return path.string();
  }
  return std::nullopt;
}

pid_t start_process(const ProcessOptions& options) {
  const auto program = find_program(options.command.at(0));
  if (!program) throw Error(ErrorKind::io, "cannot find the program " + options.command[0]);

  auto words = options.command;
  Strings variables;
  for (const auto& [name, value] : options.environment) variables.push_back(join({name, value}, "="));
  const auto dev_null = File::open("/dev/null");
  const Execution execution{
      .program = *program,
      .argv = as_c_array(words),
      .envp = as_c_array(variables),
      .streams = {options.input < 0 ? dev_null.descriptor() : options.input, options.output, options.errors}};
  return options.prepare ? fork_and_prepare(execution, options.prepare) : spawn(execution);
}

int exit_code_of(int wait_status) {
  return WIFSIGNALED(wait_status) ? kKilledBySignal + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

namespace {

// `input` and `errors` are as in ProcessOptions.
ProcessResult run_helper(const Strings& command, const StringMap& extra_environment, int input, int errors) {
  constexpr std::size_t kMaxOutput = 4 * kMiB;
  auto variables = extra_environment;
  variables.merge(whole_environment());

  // A group of its own lets us stop its children too, which would keep our stderr open. But only the foreground group
  // may ask for a password on the terminal.
  const bool has_own_group = time_left().has_value() && !has_controlling_terminal();
  std::function<void()> choose_group;
  if (has_own_group) choose_group = [] { setpgid(0, 0); };

  Pipe pipe;
  const pid_t child = start_process({.command = command,
                                     .environment = variables,
                                     .input = input,
                                     .output = pipe.writer.descriptor(),
                                     .errors = errors,
                                     .prepare = choose_group});
  // The child may not have run yet.
  if (has_own_group) setpgid(child, child);
  // The output ends only when the last writer has closed the pipe.
  pipe.writer = File();

  try {
    auto output = read_helper_output(pipe.reader, kMaxOutput, command.front());
    // A child that prints more than the limit now fails to write, and does not block for ever.
    pipe.reader = File();
    return {wait_for_exit(child), std::move(output)};
  } catch (const Error&) {
    stop_helper(child, has_own_group);
    throw;
  }
}

}  // namespace

ProcessResult run_process(const Strings& command, const StringMap& extra_environment, bool pass_input) {
  return run_helper(command, extra_environment, pass_input ? STDIN_FILENO : -1, STDERR_FILENO);
}

ProcessResult run_quietly(const Strings& command, const StringMap& extra_environment) {
  const auto nowhere = File::open_with("/dev/null", O_WRONLY);
  return run_helper(command, extra_environment, -1, nowhere.descriptor());
}

void detach_from_caller(const std::vector<int>& kept_descriptors) {
  setsid();

  const int null_device = open("/dev/null", O_RDWR);
  if (null_device < 0) throw errno_error("cannot open /dev/null");
  for (const int standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(null_device, standard);

  // This closes `null_device` too.
  for (const auto& name : list_folder("/dev/fd")) {
    const auto descriptor = static_cast<int>(to_integer(name).value_or(0));
    const bool is_kept = descriptor <= STDERR_FILENO || std::ranges::count(kept_descriptors, descriptor) > 0;
    if (!is_kept) close(descriptor);
  }
}

void discard_process(pid_t process) {
  static std::mutex mutex;
  static std::vector<pid_t> unreaped;
  kill(process, SIGKILL);
  const std::scoped_lock lock(mutex);
  unreaped.push_back(process);
  std::erase_if(unreaped, [](pid_t child) { return waitpid(child, nullptr, WNOHANG) != 0; });
}

bool is_running(pid_t process) {
  if (process <= 0) return false;
  if (kill(process, 0) != 0) return errno == EPERM;
  // A process that has ended and has not been reaped has no working directory.
  return !is_folder("/proc/self") || path_exists("/proc/" + std::to_string(process) + "/cwd");
}

}  // namespace train
