#include "backends/local/supervisor/daemon.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdio>
#include <string>

#include "backends/local/containers/engine.hpp"
#include "backends/local/supervisor/descendants.hpp"
#include "backends/local/supervisor/stop_signals.hpp"
#include "core/base/error.hpp"
#include "core/os/process.hpp"

// Each of these processes forks the next:
//   train         waits for an answer on a pipe: that the job got its name, that the name is taken, or an error
//   intermediate  exits at once, so that the others are no longer train's children (a daemon's "double fork")
//   guardian      outlives the supervisor, and kills what is left of the job if the supervisor is killed
//   supervisor    runs the replicas
// The last two inherit the draft's lock, so it is free only when both have ended.
// The intermediate also forks the JobHelpers that have work left if the supervisor is killed.
namespace train::local {
namespace {

constexpr std::string_view kNameClaimed = "y";
constexpr std::string_view kNameTaken = "n";

class Daemon {
 public:
  Daemon(const Draft& draft, const JobFolder& folder, const SupervisedJob& job, Context& context, File& answer_pipe)
      : draft_(draft),
        folder_(folder),
        job_(job),
        clock_(context.clock),
        helpers_(job.transfers, context),
        answer_pipe_(answer_pipe) {}

  // All three forked processes end here, so that none of them returns into train's own code.
  [[noreturn]] void run_intermediate() {
    try {
      helpers_.start(draft_);
      if (fork_process() == 0) run_guardian();
    } catch (const std::exception& error) {
      answer(error.what());
      _exit(1);  // if the job has its name by now, readers find the lock free and report it as failed
    }
    _exit(0);
  }

  static pid_t fork_process() {
    const pid_t child = fork();
    if (child < 0) throw errno_error("cannot start the job's supervisor");
    return child;
  }

 private:
  void run_guardian() {
    catch_stop_signals();
    auto kept_descriptors = helpers_.descriptors();
    kept_descriptors.push_back(answer_pipe_.descriptor());
    kept_descriptors.push_back(draft_.lock.descriptor());
    detach_from_caller(kept_descriptors);
    adopt_orphans();

    const pid_t supervisor = fork_process();
    if (supervisor == 0) {
      run_supervisor();
      return;
    }

    answer_pipe_ = File();
    // A signal to the guardian is passed on, so that the job stops in good order.
    int status = 0;
    while (waitpid(supervisor, &status, 0) < 0 && errno == EINTR) {
      if (take_stop_signal()) kill(supervisor, SIGTERM);
    }
    const bool was_killed = !WIFEXITED(status) || WEXITSTATUS(status) != 0;
    if (was_killed) remove_containers(job_.record.container_engine, job_.record.status.instance);
    // The helpers see the supervisor's end only after this, when their channels close with this process.
    kill_descendants();
  }

  void run_supervisor() {
    // Opened before the job is visible, so that even the earliest stop request finds a reader.
    const auto control = File::open_with(draft_.folder.control(), O_RDWR);
    const bool claimed = std::rename(draft_.folder.path().c_str(), folder_.path().c_str()) == 0;
    if (!claimed && errno != ENOTEMPTY && errno != EEXIST && errno != ENOTDIR) {
      throw errno_error("cannot create " + folder_.path().string());
    }

    answer(claimed ? kNameClaimed : kNameTaken);
    if (claimed) supervise(folder_, job_, helpers_, clock_);
  }

  // The job runs even if train is no longer there to read this.
  void answer(std::string_view text) {
    [[maybe_unused]] const auto written = write(answer_pipe_.descriptor(), text.data(), text.size());
    answer_pipe_ = File();
  }

  const Draft& draft_;
  const JobFolder& folder_;
  const SupervisedJob& job_;
  const Clock& clock_;
  JobHelpers helpers_;
  File& answer_pipe_;
};

// Empty if the daemon was killed before it could answer.
std::string await_answer(const File& pipe, Clock& clock) {
  constexpr int kPollTimeoutMilliseconds = 50;
  pollfd source{.fd = pipe.descriptor(), .events = POLLIN};
  // Sleeping on the clock is what notices a signal, or the command's deadline.
  while (poll(&source, 1, kPollTimeoutMilliseconds) <= 0) clock.sleep(Milliseconds(1));

  std::string answer(PIPE_BUF, '\0');
  answer.resize(pipe.read_some(answer.data(), answer.size()));
  return answer;
}

}  // namespace

bool start_supervisor(Draft& draft, const JobFolder& folder, const SupervisedJob& job, Context& context) {
  Pipe answer_pipe;
  const pid_t intermediate = Daemon::fork_process();
  if (intermediate == 0) Daemon(draft, folder, job, context, answer_pipe.writer).run_intermediate();

  // The lock must be free once the daemon has ended, whatever becomes of this process.
  draft.lock = File();
  answer_pipe.writer = File();
  const auto answer = await_answer(answer_pipe.reader, context.clock);
  waitpid(intermediate, nullptr, 0);

  if (answer == kNameClaimed) return true;
  if (answer == kNameTaken) return false;
  if (!answer.empty()) throw Error(ErrorKind::io, answer);
  throw Error(ErrorKind::io, "the job's supervisor process was killed while it started");
}

}  // namespace train::local
