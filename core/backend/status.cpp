#include "core/backend/status.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

namespace train {
namespace {

const Strings& state_names() {
  static const Strings kNames{"QUEUED", "PREPARING", "RUNNING", "SUCCEEDED", "FAILED", "CANCELLING", "CANCELLED"};
  return kNames;
}

std::string describe(const ReplicaStatus& status) {
  static const std::map<int, std::string> kMeanings{{126, "the program cannot be run"},
                                                    {127, "command not found"},
                                                    {134, "SIGABRT"},
                                                    {135, "SIGBUS"},
                                                    {137, "SIGKILL"},
                                                    {139, "SIGSEGV"},
                                                    {143, "SIGTERM"}};
  const auto name = status.replica.name();
  if (!status.exit_code) return name + " " + (status.failure.empty() ? "failed" : status.failure);
  const int code = *status.exit_code;
  if (!status.failure.empty()) return fmt::format("{} {} (exit code {})", name, status.failure, code);
  return fmt::format("{} exited with code {}{}", name, code,
                     kMeanings.contains(code) ? " (" + kMeanings.at(code) + ")" : "");
}

Value time_or_null(const std::optional<Time>& time) { return time ? Value(format_time(*time)) : Value(); }

}  // namespace

const std::string& name_of(State state) { return state_names().at(static_cast<std::size_t>(state)); }

State parse_state(std::string_view name) {
  return static_cast<State>(std::ranges::find(state_names(), parse_choice(name, state_names())) -
                            state_names().begin());
}

bool is_waiting(State state) { return state == State::queued || state == State::preparing; }

bool is_active(State state) { return is_waiting(state) || state == State::running; }

bool has_ended(State state) { return state == State::succeeded || state == State::failed || state == State::cancelled; }

const ReplicaStatus* first_failure(const JobStatus& status) {
  // Some clocks tick in seconds. Among equals, a peer that only lost its connection raises an error (1) or aborts.
  const auto order = [](const ReplicaStatus& replica) {
    const int code = replica.exit_code.value_or(0);
    return std::tuple(replica.end_time.value_or(Time::max()), code == 1 || code == 134);
  };
  const ReplicaStatus* first = nullptr;
  for (const auto& replica : status.replicas) {
    if (replica.state == State::failed && (!first || order(replica) < order(*first))) first = &replica;
  }
  return first;
}

std::string describe_failure(const JobStatus& status) {
  const auto* first = first_failure(status);
  if (!first) return {};
  Strings others;
  for (const auto& replica : status.replicas) {
    if (replica.state == State::failed && &replica != first) others.push_back(describe(replica));
  }
  if (others.empty()) return describe(*first);
  return describe(*first) + "; then " +
         (others.size() > 2 ? std::to_string(others.size()) + " more failed" : join(others, ", "));
}

void stop_unfinished_replicas(JobStatus& status) {
  for (auto& replica : status.replicas) {
    if (!has_ended(replica.state)) replica.state = State::cancelled;
  }
}

Value status_record(const JobStatus& status, std::string_view backend) {
  List replicas;
  for (const auto& replica : status.replicas) {
    replicas.emplace_back(Map{{"role", name_of(replica.replica.role)},
                              {"index", replica.replica.index},
                              {"state", name_of(replica.state)},
                              {"exitCode", replica.exit_code ? Value(*replica.exit_code) : Value()}});
  }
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
  record.set_if("advice", status.advice);
  record.set_if("link", status.link);
  return record;
}

}  // namespace train
