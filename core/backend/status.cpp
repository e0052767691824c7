#include "core/backend/status.hpp"

#include <fmt/format.h>

#include <map>
#include <utility>

#include "core/backend/record.hpp"
#include "core/backend/trial.hpp"
#include "core/base/error.hpp"

namespace train {
namespace {

// A shell reports death by a signal as 128 plus the signal's number.
constexpr int kAbortedExitCode = 134;
constexpr int kUncaughtErrorExitCode = 1;

const std::map<State, std::string>& state_names() {
  static const std::map<State, std::string> kNames{
      {State::queued, "QUEUED"},       {State::preparing, "PREPARING"}, {State::running, "RUNNING"},
      {State::succeeded, "SUCCEEDED"}, {State::failed, "FAILED"},       {State::cancelling, "CANCELLING"},
      {State::cancelled, "CANCELLED"},
  };
  return kNames;
}

// Empty for a code that has no conventional meaning.
std::string_view meaning_of_exit_code(int code) {
  switch (code) {
    case 126: return "the program cannot be run";
    case 127: return "command not found";
    case 132: return "SIGILL";
    case kAbortedExitCode: return "SIGABRT";
    case 135: return "SIGBUS";
    case 136: return "SIGFPE";
    case 137: return "SIGKILL";
    case 139: return "SIGSEGV";
    case 143: return "SIGTERM";
    default: return "";
  }
}

std::string describe_failed_replica(const ReplicaStatus& status) {
  const auto name = status.replica.name();
  if (!status.exit_code) return name + " " + (status.failure.empty() ? "failed" : status.failure);

  const int code = *status.exit_code;
  if (!status.failure.empty()) return fmt::format("{} {} (exit code {})", name, status.failure, code);

  const auto meaning = meaning_of_exit_code(code);
  if (meaning.empty()) return fmt::format("{} exited with code {}", name, code);
  return fmt::format("{} exited with code {} ({})", name, code, meaning);
}

// A replica that only lost its connection to the one that crashed raises an error or aborts.
bool may_be_side_effect(const ReplicaStatus& replica) {
  return replica.exit_code == kUncaughtErrorExitCode || replica.exit_code == kAbortedExitCode;
}

bool failed_before(const ReplicaStatus& a, const ReplicaStatus& b) {
  const auto a_time = a.end_time.value_or(Time::max());
  const auto b_time = b.end_time.value_or(Time::max());
  if (a_time != b_time) return a_time < b_time;
  // Some services give times in whole seconds, so ties are common.
  return !may_be_side_effect(a) && may_be_side_effect(b);
}

Value replica_record(const ReplicaStatus& status) {
  return Map{{"role", name_of(status.replica.role)},
             {"index", status.replica.index},
             {"state", name_of(status.state)},
             {"exitCode", status.exit_code ? Value(*status.exit_code) : Value()},
             {"nativeId", status.native_id},
             {"node", status.node},
             {"lastOutputTime", time_or_null(status.last_output_time)}};
}

}  // namespace

const std::string& name_of(State state) { return state_names().at(state); }

State parse_state(std::string_view name) {
  Strings names;
  for (const auto& [state, state_name] : state_names()) names.push_back(state_name);
  const auto chosen = parse_choice(name, names);

  for (const auto& [state, state_name] : state_names()) {
    if (state_name == chosen) return state;
  }
  throw Error(ErrorKind::bug, "no state is called " + chosen);
}

bool is_waiting(State state) { return state == State::queued || state == State::preparing; }

bool is_active(State state) { return is_waiting(state) || state == State::running; }

bool has_ended(State state) { return state == State::succeeded || state == State::failed || state == State::cancelled; }

const ReplicaStatus* first_failure(const JobStatus& status) {
  const ReplicaStatus* first = nullptr;
  for (const auto& replica : status.replicas) {
    if (replica.state != State::failed) continue;
    if (!first || failed_before(replica, *first)) first = &replica;
  }
  return first;
}

std::string describe_failure(const JobStatus& status) {
  constexpr std::size_t kMaxOthersNamed = 2;
  const auto* first = first_failure(status);
  if (!first) return {};

  Strings others;
  for (const auto& replica : status.replicas) {
    if (replica.state != State::failed || &replica == first) continue;
    const bool has_same_cause = !replica.failure.empty() && replica.failure == first->failure;
    others.push_back(has_same_cause ? replica.replica.name() + " failed in the same way"
                                    : describe_failed_replica(replica));
  }

  auto cause = describe_failed_replica(*first);
  if (others.empty()) return cause;
  if (others.size() > kMaxOthersNamed) return fmt::format("{}; then {} more failed", cause, others.size());
  return fmt::format("{}; then {}", cause, join(others, ", "));
}

void stop_unfinished_replicas(JobStatus& status) {
  for (auto& replica : status.replicas) {
    if (!has_ended(replica.state)) replica.state = State::cancelled;
  }
}

bool has_kept_logs(const JobStatus& job) {
  return !job.job_dir.empty() && recorded_spec(job.record)["keepLogs"].is_true();
}

Value time_or_null(const std::optional<Time>& time) { return time ? Value(format_time(*time)) : Value(); }

Value status_record(const JobStatus& status, std::string_view backend) {
  List replicas;
  for (const auto& replica : status.replicas) replicas.push_back(replica_record(replica));

  Value record = Map{{"name", status.name},
                     {"jobId", status.name},
                     {"backend", backend},
                     {"nativeId", status.native_id},
                     {"state", name_of(status.state)},
                     {"reason", status.reason},
                     {"createTime", time_or_null(status.create_time)},
                     {"startTime", time_or_null(status.start_time)},
                     {"endTime", time_or_null(status.end_time)},
                     {"labels", status.labels},
                     {"replicas", std::move(replicas)}};
  record.set_unless_empty("advice", status.advice);
  record.set_unless_empty("link", status.link);
  record.set("restarts", status.restarts);
  record.set_unless_empty("jobDir", status.job_dir);
  record.set_unless_empty("submitter", recorded_submitter(status.record));
  record.set_unless_empty("git", recorded_git(status.record));
  record.set_unless_empty("rerunOf", status.record["rerunOf"]);
  if (status.search) record.set("search", search_record(*status.search));
  record.set_unless_empty("spec", recorded_spec(status.record));
  return record;
}

}  // namespace train
