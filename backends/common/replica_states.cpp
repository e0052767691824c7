#include "backends/common/replica_states.hpp"

#include <fmt/format.h>

#include <map>
#include <string>

#include "backends/common/launcher_failure.hpp"
#include "backends/common/log_filter.hpp"
#include "core/base/error.hpp"

namespace train {
namespace {

// Collects the launcher's exit reports, and the causes of its own failures.
class ExitCodeFinder : public LogSink {
 public:
  void write(const LogLine& line) override {
    launcher_failures_.write(line);

    // The report may follow a last line of the program's that has no newline.
    const auto position = line.text.rfind(marker_);
    if (position == std::string_view::npos) return;

    const auto code = to_integer(line.text.substr(position + marker_.size()));
    if (code) codes_[std::string(line.replica)] = static_cast<int>(*code);
  }

  // By replica name.
  [[nodiscard]] const std::map<std::string, int>& codes() const { return codes_; }
  [[nodiscard]] const LauncherFailureFinder& launcher_failures() const { return launcher_failures_; }

 private:
  std::string marker_ = fmt::format("train: {} ", kExitReport);
  std::map<std::string, int> codes_;
  LauncherFailureFinder launcher_failures_;
};

State implied_state(const JobStatus& job, const Replica& replica) {
  // It is not known which of several replicas failed, so none is blamed.
  if (job.state == State::failed && job.replicas.size() > 1) return State::cancelled;
  // A parameter server never exits by itself.
  if (job.state == State::succeeded && replica.role == RoleKind::ps) return State::cancelled;
  return job.state;
}

}  // namespace

void infer_replica_states(JobStatus& status) {
  for (auto& replica : status.replicas) replica.state = implied_state(status, replica.replica);
  // Only rank 0 is certain to have exited by itself.
  if (status.state == State::succeeded && !status.replicas.empty()) status.replicas.front().exit_code = 0;
}

void find_failures_in_logs(JobStatus& status, const std::function<std::unique_ptr<LogReader>()>& open_logs) {
  if (status.state != State::failed) return;

  ExitCodeFinder finder;
  try {
    filter_logs(open_logs(), {})->read(finder, /*last=*/true);
  } catch (const Error& error) {
    // The job has failed, whether or not there is time to say why.
    if (!error.is_from_service() && error.kind() != ErrorKind::timed_out) throw;
  }

  for (auto& replica : status.replicas) {
    const auto found = finder.codes().find(replica.replica.name());
    if (found == finder.codes().end()) continue;
    replica = {.replica = replica.replica, .state = State::failed, .exit_code = found->second};
    finder.launcher_failures().explain(replica);
  }

  // Without an exit code, the service's own reason says more.
  const auto* failed = first_failure(status);
  if (failed && failed->exit_code) {
    status.reason = describe_failure(status);
    return;
  }

  // A service may prepare its nodes in a step of its own, whose log is no replica's.
  for (const auto& [log, code] : finder.codes()) {
    const auto failure = finder.launcher_failures().failure_in(log);
    if (code != kLauncherExitCode || failure.empty()) continue;
    status.reason = fmt::format("it {} (exit code {})", failure, code);
    status.advice = fmt::format("`train logs` shows the error, in the log called {}", log);
  }
}

}  // namespace train
