#include "backends/local/supervisor/supervisor.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <utility>

#include "backends/common/launcher_failure.hpp"
#include "backends/local/containers/engine.hpp"
#include "backends/local/state/last_output.hpp"
#include "backends/local/state/log_file.hpp"
#include "backends/local/state/state_files.hpp"
#include "backends/local/supervisor/descendants.hpp"
#include "backends/local/supervisor/log_writer.hpp"
#include "backends/local/supervisor/output_splitter.hpp"
#include "backends/local/supervisor/process_tag.hpp"
#include "backends/local/supervisor/replica_process.hpp"
#include "backends/local/supervisor/stop_signals.hpp"
#include "core/base/unicode.hpp"
#include "core/os/process.hpp"

namespace train::local {
namespace {

constexpr int kTickMilliseconds = 100;

// Handling SIGCHLD at all makes it interrupt poll(), so that an exit is noticed at once.
extern "C" void interrupt_poll(int) {}

class Supervisor {
 public:
  Supervisor(const JobFolder& folder, const SupervisedJob& job, JobHelpers& helpers, const Clock& clock)
      : folder_(folder),
        job_(job),
        helpers_(helpers),
        clock_(clock),
        record_(job.record),
        log_(folder, /*with_events=*/job.transfers.kept_logs.has_value()),
        last_output_(folder),
        // For writing too, so that the FIFO does not report its end whenever a writer closes it.
        control_(File::open_with(folder.control(), O_RDWR | O_NONBLOCK)),
        run_time_limit_(clock, job.max_run_time.value_or(Seconds(0))) {}

  void run() {
    std::signal(SIGCHLD, interrupt_poll);
    adopt_orphans();

    try {
      copy_data_in();
      if (!outcome_) run_with_restarts();
    } catch (const std::exception& error) {
      outcome_ = State::failed;
      reason_ = error.what();
      kill_all_replicas();
    }
    finish_kept_logs();

    status().state = outcome_.value_or(State::failed);
    status().reason = reason_;
    status().end_time = clock_.now();
    stop_unfinished_replicas(status());
    record_.outcome.reset();
    log_.save_gaps();
    save_result();
  }

 private:
  JobStatus& status() { return record_.status; }

  // False if someone has removed the folder, whose name may belong to another job by now.
  [[nodiscard]] bool has_folder() const { return is_same_file(control_, folder_.control()); }

  // A record that cannot be written never stops the job. It is tried again at the next event.
  void save() {
    const bool may_still_fail = has_unsaved_folders_ && outcome_ == State::succeeded;
    const bool has_final_result = outcome_ && !may_restart_ && !may_still_fail && !has_ended(status().state);
    if (has_final_result) record_.outcome = Outcome{.state = *outcome_, .reason = reason_};

    try {
      if (has_folder()) folder_.write(record_);
      is_saved_ = true;
    } catch (const Error&) {
      is_saved_ = false;
    }
  }

  // Its space is reserved, but a reason can outgrow that, and not every file system keeps such a promise.
  void save_result() {
    constexpr std::size_t kShortReasonLength = 400;
    save();
    if (is_saved_) return;
    status().reason = first_characters(status().reason, kShortReasonLength);
    save();

    // The job seems to run until there is space, unless someone is waiting for it to stop.
    pollfd stop_request{.fd = control_.descriptor(), .events = POLLIN};
    while (!is_saved_ && !was_told_to_stop_) {
      was_told_to_stop_ = poll(&stop_request, 1, kTickMilliseconds) > 0 || take_stop_signal();
      save();
    }
  }

  void copy_data_in() {
    if (job_.transfers.copied_mounts.empty()) return;

    auto& copier = helpers_.start_copy_in();
    while (!outcome_ && copier.is_busy()) {
      handle_events();
      if (outcome_ || copier.progress().empty() || copier.progress() == status().reason) continue;
      status().reason = copier.progress();
      save();
    }
    kill_descendants();

    if (!copier.failure().empty()) stop(State::failed, copier.failure());
    if (!outcome_) status().reason.clear();
  }

  void run_with_restarts() {
    run_attempt();
    while (may_restart_) {
      ++status().restarts;
      log_own_line(restart_message(reason_, status().restarts, job_.max_restarts));
      status().reason = fmt::format("restarted after a failure ({} of {})", status().restarts, job_.max_restarts);
      run_attempt();
    }
  }

  void run_attempt() {
    has_unsaved_folders_ = !job_.transfers.saved_folders.empty();
    helpers_.saver().send_start();
    start_replicas();
    while (!outcome_) handle_events();
    stop_replicas();
    // Also before a restart, which unpacks the code anew.
    if (has_unsaved_folders_) finish_saving();
  }

  void finish_saving() {
    stop_unfinished_replicas(status());
    if (status().state == State::running) status().reason = "saving its output to " + job_.transfers.job_dir.text();
    save();

    auto& saver = helpers_.saver();
    saver.ask_to_finish();
    while (saver.is_busy()) handle_events();
    has_unsaved_folders_ = false;

    if (!saver.failure().empty()) {
      if (outcome_ == State::cancelled) reason_ = "it was cancelled";
      reason_ = reason_.empty() ? saver.failure() : reason_ + "; " + saver.failure();
      outcome_ = State::failed;
    }
    save();
  }

  // Whoever has waited for the job may read the kept logs next. But the job does not wait for a store that is away.
  void finish_kept_logs() {
    constexpr Seconds kMaxSilence{10};
    if (!job_.transfers.kept_logs) return;

    auto& keeper = helpers_.log_keeper();
    keeper.ask_to_finish();
    while (keeper.is_busy() && keeper.silence() < kMaxSilence) handle_events();

    if (keeper.is_busy()) log_warning("the job dir does not have the whole log yet; retrying in the background");
    if (!keeper.failure().empty()) log_warning(keeper.failure());
  }

  void log_own_line(const std::string& text) {
    log_.write(std::string(kSupervisorName), clock_.now(), {{.text = text}});
  }
  void log_warning(const std::string& text) { log_own_line("warning: " + text); }

  void start_replicas() {
    outcome_.reset();
    reason_.clear();
    may_restart_ = false;
    launcher_failures_ = {};
    processes_.clear();
    outputs_.assign(job_.launches.size(), OutputSplitter(clock_));
    const auto tag = process_tag(folder_, status().instance);
    for (std::size_t rank = 0; rank < job_.launches.size(); ++rank) {
      const auto& launch = job_.launches[rank];
      processes_.emplace_back(launch.command(), launch.role->environment, job_.directory, tag);

      auto& replica = status().replicas[rank];
      replica = {.replica = replica.replica,
                 .state = State::running,
                 .native_id = std::to_string(processes_.back().id()),
                 .node = replica.node};
      log_.note_start(replica.replica.name(), clock_.now());
    }

    status().state = State::running;
    if (!status().start_time) status().start_time = clock_.now();
    save();
  }

  void stop_replicas() {
    for (const auto& process : processes_) process.terminate();
    const Deadline grace_period(clock_, job_.grace_period);
    while (!grace_period.passed() && is_anything_running()) handle_events();

    kill_all_replicas();
    for (std::size_t rank = 0; rank < processes_.size(); ++rank) log_remaining_output(rank);
    // Their IDs may go to other processes from now on.
    processes_.clear();
  }

  void kill_all_replicas() {
    for (const auto& process : processes_) process.kill_group();
    if (!remove_containers(record_.container_engine, status().instance)) {
      log_warning("the job's containers could not be removed");
    }
    kill_descendants();  // those that left their group
  }

  [[nodiscard]] bool is_anything_running() const { return std::ranges::any_of(processes_, &ReplicaProcess::has_group); }

  // Waits a moment for output, exits and stop requests, and deals with those that have come.
  void handle_events() {
    // The replicas by rank, the helpers, and last the control FIFO.
    std::vector<pollfd> sources;
    for (const auto& process : processes_) sources.push_back({.fd = process.output_descriptor(), .events = POLLIN});
    for (const int descriptor : helpers_.descriptors()) sources.push_back({.fd = descriptor, .events = POLLIN});
    sources.push_back({.fd = control_.descriptor(), .events = POLLIN});
    poll(sources.data(), sources.size(), kTickMilliseconds);

    for (std::size_t rank = 0; rank < processes_.size(); ++rank) {
      if (sources[rank].revents != 0) log_output(rank);
      log_parts(rank, outputs_[rank].take_overdue());
    }
    for (const auto& warning : helpers_.read_messages()) log_warning(warning);
    reap_children();
    for (auto& process : processes_) process.forget_group_if_empty();

    if (sources.back().revents != 0) read_stop_request();
    if (take_stop_signal()) {
      was_told_to_stop_ = true;
      stop(State::cancelled, "its supervisor process got a signal");
    }
    if (job_.max_run_time && run_time_limit_.passed()) {
      stop(State::failed, "it ran longer than --max-run-time " + format_duration(*job_.max_run_time));
    }
    if (!is_saved_) save();
  }

  // False when there is nothing to read for now.
  bool log_output(std::size_t rank) {
    const auto bytes = processes_[rank].read_output();
    if (!bytes.empty()) last_output_.note(rank, clock_.now());
    log_parts(rank, outputs_[rank].feed(bytes));
    if (processes_[rank].output_descriptor() < 0) log_parts(rank, outputs_[rank].finish());
    return !bytes.empty();
  }

  void log_remaining_output(std::size_t rank) {
    bool may_have_more = true;
    while (may_have_more) may_have_more = log_output(rank);

    // A process that we cannot kill may keep the pipe open.
    processes_[rank].close_output();
    log_parts(rank, outputs_[rank].finish());
    log_.note_end(status().replicas[rank].replica.name(), processes_[rank].exit_code());
  }

  void log_parts(std::size_t rank, std::vector<LinePart> parts) {
    if (parts.empty()) return;
    const auto name = status().replicas[rank].replica.name();
    for (const auto& part : parts) launcher_failures_.write({.replica = name, .text = part.text});
    log_.write(name, clock_.now(), std::move(parts));
  }

  // A request is one line: the reason for a failure, or nothing for a cancel. Only the first one counts.
  void read_stop_request() {
    constexpr std::size_t kMaxRequest = 4096;
    std::array<char, kMaxRequest> buffer{};
    const auto count = read(control_.descriptor(), buffer.data(), buffer.size());
    if (count <= 0) return;
    was_told_to_stop_ = true;

    const std::string_view requests(buffer.data(), static_cast<std::size_t>(count));
    const auto failure = cut(requests, "\n").first;
    stop(failure.empty() ? State::cancelled : State::failed, failure);
  }

  // Ends the job with no restart, unless it already has its final result.
  void stop(State outcome, const std::string& reason) {
    const bool has_final_result = outcome_ && !may_restart_;
    if (has_final_result) return;

    outcome_ = outcome;
    may_restart_ = false;
    reason_ = reason;
    if (outcome == State::cancelled) {
      status().state = State::cancelling;
      status().reason = reason;
    }
    save();
  }

  void reap_children() {
    bool a_replica_exited = false;
    while (true) {
      int wait_status = 0;
      const pid_t id = waitpid(-1, &wait_status, WNOHANG);
      if (id <= 0) break;

      const auto rank = rank_of(id);
      if (!rank) continue;  // an adopted orphan
      record_exit(*rank, exit_code_of(wait_status));
      a_replica_exited = true;
    }

    if (!a_replica_exited) return;
    if (!outcome_) {
      record_end_times();
      decide_outcome();
    }
    save();
  }

  [[nodiscard]] std::optional<std::size_t> rank_of(pid_t id) const {
    for (std::size_t rank = 0; rank < processes_.size(); ++rank) {
      if (processes_[rank].is_running_as(id)) return rank;
    }
    return std::nullopt;
  }

  void record_exit(std::size_t rank, int exit_code) {
    processes_[rank].note_exit(exit_code);
    auto& replica = status().replicas[rank];
    // The exit code of a replica that we stopped says nothing about the program.
    if (outcome_) {
      replica.state = State::cancelled;
      return;
    }
    replica.state = exit_code == 0 ? State::succeeded : State::failed;
    replica.exit_code = exit_code;

    if (exit_code == kLauncherExitCode) explain_launcher_failure(rank);
  }

  void explain_launcher_failure(std::size_t rank) {
    // Its last lines may still be in the pipe, which one read empties.
    log_output(rank);
    auto& replica = status().replicas[rank];
    launcher_failures_.explain(replica);

    // The launcher names only the step that failed, and the lines that say why may not have fitted in the log.
    if (!replica.failure.empty() && is_disk_full(folder_.path())) {
      replica.failure =
          fmt::format("failed before the program started: the disk of {} is full", folder_.path().string());
    }
  }

  // Replicas that are reaped together get the same time, since the order of reaping does not tell which ended first.
  void record_end_times() {
    const auto now = clock_.now();
    for (auto& replica : status().replicas) {
      if (has_ended(replica.state) && !replica.end_time) replica.end_time = now;
    }
  }

  // Leaves it open while no replica has failed and one that decides is still running.
  void decide_outcome() {
    if (first_failure(status())) {
      outcome_ = State::failed;
      may_restart_ = status().restarts < job_.max_restarts;
      reason_ = describe_failure(status());
      return;
    }

    for (std::size_t rank = 0; rank < job_.launches.size(); ++rank) {
      if (job_.launches[rank].decides_success && status().replicas[rank].state != State::succeeded) return;
    }
    outcome_ = State::succeeded;
  }

  const JobFolder& folder_;
  const SupervisedJob& job_;
  JobHelpers& helpers_;
  const Clock& clock_;
  JobRecord record_;
  LogWriter log_;
  LastOutputWriter last_output_;
  File control_;
  // Counts across restarts.
  Deadline run_time_limit_;
  // Whether job.json holds `record_`.
  bool is_saved_ = true;
  bool was_told_to_stop_ = false;

  // The present attempt's, in rank order.
  std::vector<ReplicaProcess> processes_;
  std::vector<OutputSplitter> outputs_;
  // The attempt's result. Once it is set, the replicas are stopped.
  std::optional<State> outcome_;
  // The reason for that result. The record gets it at the end, since it does not describe a job that is running.
  std::string reason_;
  // Whether that result is a replica's own failure, and a restart is left that may fix it.
  bool may_restart_ = false;
  // Whether its --save-dir still needs its last save, which can turn a success into a failure.
  bool has_unsaved_folders_ = false;
  LauncherFailureFinder launcher_failures_;
};

}  // namespace

void supervise(const JobFolder& folder, const SupervisedJob& job, JobHelpers& helpers, const Clock& clock) {
  Supervisor(folder, job, helpers, clock).run();
}

void request_stop(const JobFolder& folder, const std::string& instance, const std::string& failure) {
  // Opening or writing fails only when nobody reads the FIFO, which means that the job has ended.
  const std::string path = folder.control();
  const File control(open(path.c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC), path);
  if (!control.is_open()) return;
  // Only now, so that the FIFO cannot be that of a job which has just replaced this one.
  if (!folder.read(instance)) return;

  const auto request = failure + "\n";
  [[maybe_unused]] const auto written = write(control.descriptor(), request.data(), request.size());
}

}  // namespace train::local
