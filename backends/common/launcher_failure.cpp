#include "backends/common/launcher_failure.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include "core/base/error.hpp"

namespace train {
namespace {

constexpr std::string_view kLauncherPrefix = "train: ";
// Services collect stdout and stderr apart, so a few earlier lines can land after the launcher's last one.
constexpr int kLinesAtEnd = 5;

// The launcher also reports progress, and a program may well print "train: loss 0.3". Neither is a cause.
bool is_launcher_cause(std::string_view message) {
  static constexpr std::array kFailureWords{"cannot ",  "could not ", " exited with ", " failed",
                                            " damaged", " has no",    " is no",        " does not ",
                                            " lacks ",  " needs ",    " requires ",    " not found"};
  if (message.starts_with("installing ") || message.starts_with("warning: ")) return false;
  return std::ranges::any_of(kFailureWords, [&](const char* words) { return contains(message, words); });
}

// An out-of-memory kill or an eviction is the better explanation.
bool may_be_launcher_failure(const ReplicaStatus& replica) {
  return replica.exit_code == kLauncherExitCode && replica.failure.empty();
}

// A reason names the first failure and at most two others, so further logs are not worth a request each.
Strings replicas_to_examine(const JobStatus& job) {
  constexpr std::size_t kMaxLogs = 3;
  const auto* first = first_failure(job);
  Strings names;
  if (first && may_be_launcher_failure(*first)) names.push_back(first->replica.name());
  for (const auto& replica : job.replicas) {
    if (names.size() == kMaxLogs) break;
    if (&replica != first && may_be_launcher_failure(replica)) names.push_back(replica.replica.name());
  }
  return names;
}

}  // namespace

void LauncherFailureFinder::write(const LogLine& line) {
  // The cause may follow output that has no newline.
  const auto start = line.text.find(kLauncherPrefix);
  if (start != std::string_view::npos) {
    const auto message = line.text.substr(start + kLauncherPrefix.size());
    if (is_launcher_cause(message)) {
      causes_[std::string(line.replica)] = {.text = trim(message)};
      return;
    }
  }

  const auto cause = causes_.find(line.replica);
  if (cause == causes_.end()) return;
  ++cause->second.later_lines;
  if (cause->second.later_lines == kLinesAtEnd) causes_.erase(cause);
}

std::string LauncherFailureFinder::failure_in(const std::string& log) const {
  const auto cause = causes_.find(log);
  if (cause == causes_.end()) return "";
  const auto& text = cause->second.text;
  // Saving is the one step that comes after the program.
  return (text.starts_with("cannot save ") ? "failed: " : "failed before the program started: ") + text;
}

void LauncherFailureFinder::explain(ReplicaStatus& replica) const {
  if (may_be_launcher_failure(replica)) replica.failure = failure_in(replica.replica.name());
}

void suspect_launcher_failure(ReplicaStatus& replica) {
  if (!may_be_launcher_failure(replica)) return;
  replica.failure = "failed, possibly in an install or other setup before the program started";
}

void find_launcher_failures(JobStatus& job,
                            const std::function<std::unique_ptr<LogReader>(const LogQuery&)>& open_logs) {
  if (job.state != State::failed) return;
  const auto names = replicas_to_examine(job);
  // Another reason, such as a deadline, comes before any replica's exit.
  if (names.empty() || job.reason != describe_failure(job)) return;

  try {
    LauncherFailureFinder finder;
    open_logs({.replicas = names, .tail = kLinesAtEnd})->read(finder, /*last=*/true);
    for (auto& replica : job.replicas) finder.explain(replica);
  } catch (const Error& error) {
    // The job has failed, whether or not there is time to say why.
    if (!error.is_from_service() && error.kind() != ErrorKind::timed_out) throw;
    for (auto& replica : job.replicas) suspect_launcher_failure(replica);
  }
  job.reason = describe_failure(job);
}

}  // namespace train
