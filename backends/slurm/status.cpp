#include "backends/slurm/status.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/common/stored_record.hpp"
#include "backends/slurm/wait_reasons.hpp"
#include "core/backend/record.hpp"
#include "core/base/error.hpp"

namespace train::slurm {
namespace {

constexpr int kKilledCode = 137;

bool mentions(const JobFiles& files, std::string_view words) {
  return std::ranges::any_of(files.messages, [&](const std::string& line) { return contains(line, words); });
}

void read_replicas(const JobFiles& files, JobStatus& job) {
  const auto attempt = files.attempts.empty() ? Attempt() : files.attempts.rbegin()->second;
  for (const auto& replica : replicas_of_layout(files.job["roles"].text())) {
    auto& status = job.replicas.emplace_back(ReplicaStatus{.replica = replica});
    const auto start = attempt.starts.find(replica.name());
    if (start == attempt.starts.end()) continue;
    status.state = State::running;
    status.node = start->second.text;

    const auto exit = attempt.exits.find(replica.name());
    if (exit == attempt.exits.end()) continue;
    status.end_time = exit->second.time;
    // One that was stopped has a word after its code.
    const auto code = to_integer(exit->second.text);
    status.state = State::cancelled;
    if (!code) continue;
    status.exit_code = static_cast<int>(*code);
    status.state = *code == 0 ? State::succeeded : State::failed;
    if (*code == kKilledCode && (mentions(files, "oom") || mentions(files, "memory limit")))
      status.failure = "ran out of memory";
  }
}

// Of a job that Slurm has forgotten, only its last words in slurm.out tell.
std::string state_in_messages(const JobFiles& files) {
  const auto last = std::find_if(files.messages.rbegin(), files.messages.rend(),
                                 [](const std::string& line) { return contains(line, "*** JOB "); });
  if (last == files.messages.rend()) return kForgotten;
  if (contains(*last, "DUE TO TIME LIMIT")) return "TIMEOUT";
  if (contains(*last, "DUE TO PREEMPTION")) return "PREEMPTED";
  return contains(*last, "DUE TO NODE FAILURE") ? "NODE_FAIL" : "CANCELLED";
}

void explain_own_failure(const JobFiles& files, JobStatus& job) {
  job.reason = describe_failure(job);
  if (!job.reason.empty()) return;
  job.reason = files.messages.empty() ? "its batch script failed" : files.messages.back();
  job.advice = "slurm.out in the job's folder may say more";
}

void explain_slurms_end(const JobFiles& files, const std::string& written_state, JobStatus& job) {
  static const std::map<std::string, std::pair<const char*, const char*>> kCauses{
      {"TIMEOUT", {"it reached its time limit", "without --max-run-time, a job has the partition's default"}},
      {"DEADLINE", {"it could not end before its deadline", ""}},
      {"OUT_OF_MEMORY", {"it ran out of memory", "ask for more with --memory"}},
      {"NODE_FAIL", {"one of its nodes failed", "with --spot or --max-restarts, Slurm starts such a job again"}},
      {"BOOT_FAIL", {"one of its nodes did not boot", ""}},
      {"PREEMPTED", {"it was preempted", "with --spot, Slurm starts such a job again"}},
      {kForgotten,
       {"Slurm has forgotten it, and it left no result",
        "it may have been cancelled with scancel, or have lost its node"}},
  };
  const auto state = written_state == kForgotten ? state_in_messages(files) : written_state;
  job.state = State::failed;
  if (state == "COMPLETED") {
    job.state = State::succeeded;
  } else if (state == "CANCELLED") {
    job.state = State::cancelled;
  } else if (kCauses.contains(state)) {
    std::tie(job.reason, job.advice) = kCauses.at(state);
  } else {
    explain_own_failure(files, job);
    if (files.attempts.empty() && files.messages.empty())
      job.advice = "its node may not see the job's folder; --slurm-dir must be shared by all nodes";
  }
}

void read_end(const JobFiles& files, JobStatus& job) {
  const auto result = files.ended ? files.ended->text : "";
  const auto last_word = files.ended ? files.ended : files.slurm_state;
  if (last_word) job.end_time = last_word->time;

  if (result == "succeeded") {
    job.state = State::succeeded;
  } else if (result == "failed") {
    job.state = State::failed;
    explain_own_failure(files, job);
  } else if (files.cancelled) {
    job.reason = files.cancelled->text;
    job.state = job.reason.empty() ? State::cancelled : State::failed;
  } else if (files.slurm_state) {
    explain_slurms_end(files, files.slurm_state->text, job);
  }
  stop_unfinished_replicas(job);
}

void read_progress(const JobFiles& files, const QueueEntry& entry, JobStatus& job) {
  const auto is_newer = [&](const auto& start) { return start.second.time >= entry.seen_at; };
  const bool has_started = !files.attempts.empty() && !files.ended;
  const bool has_started_since = has_started && std::ranges::any_of(files.attempts.rbegin()->second.starts, is_newer);
  const bool waits = entry.state == "PENDING" || entry.state.starts_with("REQUEUE") || entry.state == "RESV_DEL_HOLD";

  if (waits && !has_started_since) {
    explain_wait(entry.reason, /*is_requeued=*/!files.attempts.empty(), job);
    for (auto& replica : job.replicas) replica = {.replica = replica.replica};
  } else if (files.attempts.empty()) {
    job.state = State::preparing;
    if (entry.state == "CONFIGURING") job.reason = "its nodes are starting up";
  } else {
    job.state = State::running;
    if (entry.state == "SUSPENDED" || entry.state == "STOPPED") job.reason = "Slurm has suspended it";
  }
}

}  // namespace

bool is_over(const QueueEntry& entry, const JobFiles& files) {
  const bool was_interrupted = contains({"NODE_FAIL", "BOOT_FAIL", "PREEMPTED"}, entry.state);
  if (was_interrupted) return !files.job["requeues"].is_true() || files.cancelled;
  return contains({"COMPLETED", "FAILED", "CANCELLED", "TIMEOUT", "DEADLINE", "OUT_OF_MEMORY"}, entry.state);
}

JobStatus read_status(const JobFiles& files, const std::optional<QueueEntry>& entry, Time now) {
  constexpr Seconds kLongestSubmit{60};
  const auto& stored = files.job;
  JobStatus job{.name = stored["name"].text(),
                .native_id = files.id,
                .instance = stored["instance"].text(),
                .identity = {.digest = stored["digest"].text(), .parts = stored["parts"].text()},
                .labels = stored["labels"].text_map(),
                .create_time = parse_epoch(stored["createTime"].text()),
                .restarts = files.attempts.empty() ? 0 : files.attempts.rbegin()->first - 1,
                .record = stored["record"],
                .job_dir = job_dir_in_store(recorded_job_dir(stored["record"]))};
  for (const auto& [replica, start] :
       files.attempts.empty() ? Attempt().starts : files.attempts.begin()->second.starts) {
    job.start_time = std::min(start.time, job.start_time.value_or(Time::max()));
  }
  read_replicas(files, job);

  if (files.are_final()) {
    read_end(files, job);
  } else if (files.cancelled) {
    job.state = State::cancelling;
    job.reason = files.cancelled->text;
  } else if (entry) {
    read_progress(files, *entry, job);
  } else if (job.create_time && now - *job.create_time > kLongestSubmit) {
    job.reason = "its submit was cut off before Slurm had it";
    job.advice = "run the same command again";
    job.stuck = true;
  }
  return job;
}

}  // namespace train::slurm
