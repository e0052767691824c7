#include "backends/local/daemon.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <utility>

#include "backends/local/descendants.hpp"
#include "core/base/error.hpp"
#include "core/os/signals.hpp"

// Each of these processes forks the next:
//   train         waits for one byte on a pipe, which says whether the job got its name
//   intermediate  exits at once, so that the others are no longer train's children (a daemon's "double fork")
//   guardian      outlives the supervisor, and kills what is left of the job if the supervisor is killed
//   supervisor    runs the replicas
namespace train::local {
namespace {

constexpr std::string_view kNameClaimed = "y";
constexpr std::string_view kNameTaken = "n";

void run_supervisor_process(const JobFolder& draft, const JobFolder& folder, const SupervisedJob& job,
                            const Clock& clock, File answer_pipe) {
  // Opened before the job is visible, so that even the earliest stop request finds a reader.
  const auto control = File::open_with(draft.control(), O_RDWR);
  const bool claimed = std::rename(draft.path().c_str(), folder.path().c_str()) == 0;

  // The job runs even if train is no longer there to read this.
  const auto answer = claimed ? kNameClaimed : kNameTaken;
  [[maybe_unused]] const auto written = write(answer_pipe.descriptor(), answer.data(), answer.size());
  answer_pipe = File();

  if (claimed) supervise(folder, job, clock);
}

// A signal to the guardian is passed on, so that the job stops in good order.
void wait_for_supervisor(pid_t supervisor) {
  while (true) {
    const bool got_signal = waitpid(supervisor, nullptr, 0) < 0 && errno == EINTR;
    if (!got_signal) return;
    kill(supervisor, SIGTERM);
  }
}

void run_guardian_process(const JobFolder& draft, const JobFolder& folder, const SupervisedJob& job, const Clock& clock,
                          File answer_pipe) {
  detach_from_caller(answer_pipe);
  adopt_orphans();
  // The supervisor inherits the lock, so it is free only when both processes have ended.
  const auto lock = draft.lock();

  const pid_t supervisor = fork();
  if (supervisor < 0) return;  // train sees the pipe close without an answer
  if (supervisor == 0) {
    run_supervisor_process(draft, folder, job, clock, std::move(answer_pipe));
    return;
  }

  answer_pipe = File();
  wait_for_supervisor(supervisor);
  forget_interruption();
  kill_descendants();
}

// All three forked processes end here, so that none of them returns into train's own code.
[[noreturn]] void run_intermediate_process(const JobFolder& draft, const JobFolder& folder, const SupervisedJob& job,
                                           const Clock& clock, File answer_pipe) {
  try {
    const pid_t guardian = fork();
    if (guardian == 0) run_guardian_process(draft, folder, job, clock, std::move(answer_pipe));
  } catch (...) {
    _exit(1);  // readers find the lock free, and report the job as failed
  }
  _exit(0);
}

}  // namespace

bool start_supervisor(const JobFolder& draft, const JobFolder& folder, const SupervisedJob& job, const Clock& clock) {
  Pipe answer_pipe;
  const pid_t intermediate = fork();
  if (intermediate < 0) throw errno_error("cannot start the job's supervisor");
  if (intermediate == 0) run_intermediate_process(draft, folder, job, clock, std::move(answer_pipe.writer));

  answer_pipe.writer = File();
  waitpid(intermediate, nullptr, 0);
  const auto answer = answer_pipe.reader.read_up_to(1);
  if (answer.empty()) throw Error(ErrorKind::io, "the job's supervisor could not start in " + draft.path().string());
  return answer == kNameClaimed;
}

}  // namespace train::local
