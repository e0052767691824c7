#include "backends/local/supervisor.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>

#include "backends/local/descendants.hpp"
#include "core/base/lines.hpp"
#include "core/base/redaction.hpp"
#include "core/os/process.hpp"
#include "core/os/real_clock.hpp"
#include "core/os/signals.hpp"

namespace train::local {
namespace {

struct Child {
  // Also the id of its process group.
  pid_t id = 0;
  bool running = false;
  File output;
  LineSplitter lines;
};

extern "C" void wake_up(int) {}

class Supervisor {
 public:
  Supervisor(const JobFolder& folder, const Supervision& job)
      : folder_(folder),
        job_(job),
        record_(job.record),
        log_(File::open_with(folder.log(), O_WRONLY | O_APPEND)),
        control_(File::open_with(folder.control(), O_RDWR | O_NONBLOCK)),
        time_limit_(real_clock(), job.max_run_time.value_or(Seconds(0))) {}

  void run() {
    std::signal(SIGCHLD, wake_up);
    adopt_orphans();
    try {
      for (int restarts = 0;; ++restarts) {
        run_attempt();
        if (!may_restart_ || restarts == job_.max_restarts) break;
        log_.write(
            log_entry("train", fmt::format("{}; restart {} of {}", status().reason, restarts + 1, job_.max_restarts)));
      }
    } catch (const std::exception& error) {
      outcome_ = State::failed;
      status().reason = error.what();
      kill_descendants();
    }
    status().state = outcome_.value_or(State::failed);
    status().end_time = real_clock().now();
    stop_unfinished_replicas(status());
    folder_.write(record_);
  }

 private:
  JobStatus& status() { return record_.status; }

  void run_attempt() {
    start_replicas();
    while (!outcome_) step();
    for (const auto& child : children_) kill_if_running(child);
    for (const Deadline grace(real_clock(), job_.grace_period); !grace.passed() && anything_runs();) step();
    for (auto& child : children_) {
      if (child.id > 0) kill(-child.id, SIGKILL);
    }
    kill_descendants();
    for (std::size_t rank = 0; rank < children_.size(); ++rank) {
      while (read_output(rank)) {
      }
    }
  }

  void start_replicas() {
    outcome_.reset();
    may_restart_ = false;
    children_ = std::vector<Child>(job_.launches.size());
    for (std::size_t rank = 0; rank < children_.size(); ++rank) {
      Pipe pipe;
      const auto prepare = [&] {
        setpgid(0, 0);
        die_with_parent();
        if (chdir(job_.directory.c_str()) != 0) _exit(125);
      };
      const int output = pipe.writer.descriptor();
      const auto& launch = job_.launches[rank];
      const pid_t id = start_process({launch.command, launch.environment, -1, output, output, prepare});
      setpgid(id, id);
      fcntl(pipe.reader.descriptor(), F_SETFL, O_NONBLOCK);
      children_[rank] = {id, true, std::move(pipe.reader), LineSplitter()};
      status().replicas[rank] = {status().replicas[rank].replica, State::running};
    }
    status().state = State::running;
    status().reason.clear();
    if (!status().start_time) status().start_time = real_clock().now();
    folder_.write(record_);
  }

  static void kill_if_running(const Child& child) {
    if (child.running) kill(child.id, SIGTERM);
  }

  bool anything_runs() {
    for (auto& child : children_) {
      // An empty group's id may go to a stranger.
      if (!child.running && child.id > 0 && kill(-child.id, 0) != 0) child.id = 0;
    }
    return std::ranges::any_of(children_, [](const Child& child) { return child.id > 0; });
  }

  void step() {
    std::vector<pollfd> waiting{{control_.descriptor(), POLLIN, 0}};
    for (const auto& child : children_) waiting.push_back({child.output.descriptor(), POLLIN, 0});
    poll(waiting.data(), waiting.size(), 100);
    for (std::size_t rank = 0; rank < children_.size(); ++rank) {
      if (waiting[rank + 1].revents != 0) read_output(rank);
    }
    reap();
    anything_runs();
    if (waiting[0].revents != 0) read_control();
    if (interrupted()) {
      forget_interruption();
      stop(State::cancelled, "its supervisor process got a signal");
    }
    if (job_.max_run_time && time_limit_.passed()) {
      stop(State::failed, "it ran longer than --max-run-time " + format_duration(*job_.max_run_time));
    }
  }

  // False when there is nothing to read for now.
  bool read_output(std::size_t rank) {
    auto& child = children_[rank];
    if (!child.output.is_open()) return false;
    std::array<char, 65536> buffer;
    const auto count = read(child.output.descriptor(), buffer.data(), buffer.size());
    const auto name = status().replicas[rank].replica.name();
    std::string entries;
    const auto add = [&](std::string_view line) { entries += log_entry(name, redact(line)); };
    if (count > 0) child.lines.feed({buffer.data(), static_cast<std::size_t>(count)}, add);
    if (count == 0) {
      child.lines.finish(add);
      child.output = File();
    }
    log_.write(entries);
    return count > 0;
  }

  void read_control() {
    std::array<char, 4096> buffer{};
    const auto count = read(control_.descriptor(), buffer.data(), buffer.size());
    if (count <= 0) return;
    const auto failure = split({buffer.data(), static_cast<std::size_t>(count)}, "\n")[0];
    stop(failure.empty() ? State::cancelled : State::failed, failure);
  }

  // Ends the job for good, unless it has its result already.
  void stop(State outcome, const std::string& reason) {
    if (outcome_ && !may_restart_) return;
    may_restart_ = false;
    outcome_ = outcome;
    status().reason = reason;
    if (outcome == State::cancelled) status().state = State::cancelling;
    folder_.write(record_);
  }

  void reap() {
    int wait_status = 0;
    bool changed = false;
    for (pid_t id = 0; (id = waitpid(-1, &wait_status, WNOHANG)) > 0;) {
      const auto child = std::ranges::find(children_, id, &Child::id);
      if (child == children_.end()) continue;
      child->running = false;
      kill(-id, SIGTERM);  // what it started ends with it, as in a container
      const int code = exit_code_of(wait_status);
      auto& replica = status().replicas.at(child - children_.begin());
      replica = outcome_ ? ReplicaStatus{replica.replica, State::cancelled}
                         : ReplicaStatus{replica.replica, code == 0 ? State::succeeded : State::failed, code};
      changed = true;
    }
    if (!changed) return;
    if (!outcome_) judge();
    folder_.write(record_);
  }

  void judge() {
    const auto time = real_clock().now();
    bool succeeded = true;
    for (std::size_t rank = 0; rank < children_.size(); ++rank) {
      auto& replica = status().replicas[rank];
      if (has_ended(replica.state) && !replica.end_time) replica.end_time = time;
      succeeded = succeeded && (replica.state == State::succeeded || !job_.launches[rank].decides_success);
    }
    if (first_failure(status())) {
      outcome_ = State::failed;
      status().reason = describe_failure(status());
      may_restart_ = true;
    } else if (succeeded) {
      outcome_ = State::succeeded;
    }
  }

  const JobFolder& folder_;
  const Supervision& job_;
  Record record_;
  File log_;
  File control_;
  Deadline time_limit_;
  std::vector<Child> children_;
  // Set once the replicas are to be stopped.
  std::optional<State> outcome_;
  bool may_restart_ = false;
};

// The keeper does nothing but outlive the supervisor: if that is killed, the replicas fall to the keeper.
void keep(const JobFolder& draft, const JobFolder& folder, const Supervision& job, File answer) {
  detach_from_caller(answer);
  adopt_orphans();
  const auto lock = draft.lock();
  if (const pid_t supervisor = fork(); supervisor != 0) {
    answer = File();
    while (waitpid(supervisor, nullptr, 0) < 0 && errno == EINTR) kill(supervisor, SIGTERM);
    forget_interruption();
    kill_descendants();
    return;
  }
  // Open before the job is visible, so that a cancel cannot come too early.
  const auto control = File::open_with(draft.control(), O_RDWR);
  const bool moved = std::rename(draft.path().c_str(), folder.path().c_str()) == 0;
  [[maybe_unused]] const auto written = write(answer.descriptor(), moved ? "y" : "n", 1);
  answer = File();
  if (moved) Supervisor(folder, job).run();
}

}  // namespace

bool start_supervisor(const JobFolder& draft, const JobFolder& folder, const Supervision& job) {
  Pipe answer;
  const pid_t middle = fork();
  if (middle < 0) throw errno_error("cannot start the job's supervisor");
  if (middle == 0) {
    try {
      if (fork() == 0) keep(draft, folder, job, std::move(answer.writer));
    } catch (...) {
      _exit(1);  // readers find the lock free, and report the job as failed
    }
    _exit(0);
  }
  answer.writer = File();
  waitpid(middle, nullptr, 0);
  const auto word = answer.reader.read_up_to(1);
  if (word.empty()) throw Error(ErrorKind::io, "the job's supervisor could not start in " + draft.path());
  return word == "y";
}

void request_stop(const JobFolder& folder, const std::string& failure) {
  const File control(open(folder.control().c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC), folder.control());
  const auto line = failure + "\n";
  // Failing here means that the supervisor has just ended.
  [[maybe_unused]] const auto written = write(control.descriptor(), line.data(), line.size());
}

}  // namespace train::local
