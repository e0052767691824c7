#include "backends/common/kubernetes/inside/exec.hpp"

#include <unistd.h>

#include <array>
#include <cerrno>

#include "backends/common/inside/enter.hpp"
#include "backends/common/inside/start_report.hpp"
#include "backends/common/kubernetes/client/pod_streams.hpp"
#include "core/os/signals.hpp"
#include "core/os/terminal_mode.hpp"
#include "core/os/time_limit.hpp"

namespace train::k8s {
namespace {

// How late a signal may be noticed that arrives just before a wait.
constexpr int kExecTickMilliseconds = 200;

// It blocks, which keeps the command from printing faster than it is read.
void write_to_reader(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    throw_if_interrupted();
    const auto written = ::write(descriptor, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno == EAGAIN) {
      pollfd writable{.fd = descriptor, .events = POLLOUT};
      poll(&writable, 1, kExecTickMilliseconds);
    } else if (errno != EINTR) {
      throw errno_error("cannot write the output", errno == EPIPE ? ErrorKind::closed_pipe : ErrorKind::io);
    }
  }
}

// Joins a command in a container to this process's streams.
class ExecSession {
 public:
  ExecSession(Api& api, const ProgramContainer& container, const ReplicaCommand& command, const Strings& words)
      : context_(api.context()),
        command_(command),
        reads_input_(command.input >= 0),
        remote_(
            api,
            {.pod = container.pod,
             .container = container.name,
             .command = words,
             .has_input = command.input >= 0,
             .has_terminal = command.has_terminal},
            [this](std::string_view bytes) { deliver(command_.output, bytes, held_output_); },
            [this](std::string_view bytes) { deliver(command_.errors, bytes, held_errors_); }) {}

  // Nothing if the image has no shell to run enter.sh. No input has been used up then.
  std::optional<StartReport> await_start_report() {
    std::string failure;
    try {
      while (!remote_.exit_code()) {
        remote_.wait(Milliseconds(kExecTickMilliseconds));
        remote_.pump();
        if (auto report = take_start_report(held_output_)) return report;
      }
      // Some runtimes report a failure to start as the command's own output.
      failure = "cannot run a command: " + trim(held_output_ + held_errors_);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::rejected) throw;
      failure = error.what();
    }
    if (says_program_is_missing(failure, "/bin/sh")) return std::nullopt;
    throw Error(ErrorKind::rejected, failure);
  }

  int run_to_end() {
    std::optional<RawTerminal> raw_terminal;
    if (command_.has_terminal) raw_terminal.emplace(command_.input);
    has_started_ = true;
    write_to_reader(command_.errors, held_errors_);
    write_to_reader(command_.output, held_output_);

    while (true) {
      if (command_.has_terminal) send_window_size();
      remote_.pump();
      if (const auto code = remote_.exit_code()) return *code;
      wait_and_read_input();
      warn_of_endless_input();
    }
  }

 private:
  void deliver(int descriptor, std::string_view bytes, std::string& held) const {
    if (has_started_) {
      write_to_reader(descriptor, bytes);
    } else {
      held += bytes;
    }
  }

  void send_window_size() {
    const auto size = window_size(command_.input);
    if (size == sent_size_) return;
    remote_.resize(size.columns, size.rows);
    sent_size_ = size;
  }

  void wait_and_read_input() {
    constexpr std::size_t kMaxQueuedBytes = 256 * kKiB;
    // After Ctrl-Z and `bg`, reading the terminal would stop this process again.
    const bool has_room =
        reads_input_ && remote_.queued_bytes() < kMaxQueuedBytes && !is_in_background_of(command_.input);
    std::array sources{remote_.poll_request(), pollfd{.fd = has_room ? command_.input : -1, .events = POLLIN}};
    poll(sources.data(), sources.size(), kExecTickMilliseconds);
    throw_if_interrupted();
    if (sources[1].revents != 0) read_input();
  }

  void read_input() {
    std::array<char, 64 * kKiB> buffer;
    const auto count = ::read(command_.input, buffer.data(), buffer.size());
    if (count > 0) {
      remote_.write({buffer.data(), static_cast<std::size_t>(count)});
      return;
    }
    if (count < 0 && (errno == EINTR || errno == EAGAIN)) return;
    if (command_.has_terminal) throw Error(ErrorKind::hung_up, "the terminal was closed");
    // nohup leaves an input that is open only for writing.
    if (count < 0 && errno != EBADF) throw errno_error("cannot read the input");

    constexpr Seconds kTimeToEndUnaided{2};
    reads_input_ = false;
    remote_.close_input();
    if (!remote_.can_close_input()) endless_input_warning_ = Deadline(context_.clock, kTimeToEndUnaided);
  }

  void warn_of_endless_input() {
    if (!endless_input_warning_ || !endless_input_warning_->passed()) return;
    endless_input_warning_.reset();
    context_.reporter.warn(
        "this cluster cannot tell the command that its input has ended, which requires Kubernetes 1.30\n"
        "if the command waits for that, give it a length, as in -- sh -c 'head -c BYTES >FILE'");
  }

  Context& context_;
  const ReplicaCommand& command_;
  bool reads_input_;
  bool has_started_ = false;
  std::string held_output_;
  std::string held_errors_;
  WindowSize sent_size_;
  std::optional<Deadline> endless_input_warning_;
  RemoteCommand remote_;
};

// Kubernetes leaves a command running when its client has gone, and it would take CPU time from the program.
void stop_abandoned_command(Api& api, const ProgramContainer& container, std::int64_t process, const Error& cause) {
  constexpr Seconds kMaxWait{3};
  if (process <= 1) return;

  forget_interruption();
  try {
    const TimeLimit limit(api.context().clock, kMaxWait);
    run_in_pod(api, {.pod = container.pod, .container = container.name, .command = stop_command(process, cause)});
  } catch (const Error& error) {
    api.context().reporter.debug(error.what());
  }
}

// An image with no shell has no launcher either, so the container's folder and variables are the program's.
int run_without_shell(Api& api, const Replica& replica, const ProgramContainer& container,
                      const ReplicaCommand& command) {
  if (command.words.empty()) throw CommandNotFound(replica, command.words);
  try {
    return ExecSession(api, container, command, command.words).run_to_end();
  } catch (const Error& error) {
    if (says_program_is_missing(error.what(), command.words.front())) throw CommandNotFound(replica, command.words);
    throw;
  }
}

}  // namespace

int run_beside_program(Api& api, const Replica& replica, const ProgramContainer& container,
                       const ReplicaCommand& command) {
  ExecSession session(api, container, command, through_enter_script(command, container.work_folder));
  const auto report = session.await_start_report();
  if (!report) return run_without_shell(api, replica, container, command);

  if (!report->has_program_variables) api.context().reporter.warn(describe_unreadable_variables(replica));
  if (!report->has_command) throw CommandNotFound(replica, command.words);
  try {
    return session.run_to_end();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::rejected) stop_abandoned_command(api, container, report->process, error);
    throw;
  }
}

}  // namespace train::k8s
