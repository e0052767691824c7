#include "backends/common/kubernetes/logs/lost_logs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "core/backend/selected_replicas.hpp"

namespace train::k8s {

void GapReporter::warn(std::string_view message) {
  const auto advice = std::exchange(advice_, {});
  target_.warn(advice.empty() ? std::string(message) : fmt::format("{}; {}", message, advice));
}

std::string describe_log_failure(const std::optional<Response>& response, const LogCursor& cursor) {
  if (!response) return "the connection keeps breaking or falling silent";
  if (response->ok()) return cursor.node_error().empty() ? "the reply keeps ending early" : cursor.node_error();

  const auto message = response->json()["message"].text();
  return fmt::format("{} (HTTP {})", message.empty() ? "the request failed" : message, response->status);
}

// The kubelet has no code for this, only its words.
bool is_log_removed(std::string_view failure) {
  static constexpr std::array kWords{" is terminated",
                                     " is not available",
                                     "previous terminated container",
                                     "unable to retrieve container logs",
                                     "failed to try resolving symlinks",
                                     "failed to open log file"};
  return std::ranges::any_of(kWords, [&](const char* words) { return contains(failure, words); });
}

void report_unread_log(Reporter& reporter, const ContainerLog& log, const LogCursor& cursor, std::string_view cause) {
  if (cursor.progress().lines == 0) {
    reporter.warn(fmt::format("the log of {} is missing: {}", log.replica, cause));
    return;
  }
  reporter.warn(fmt::format("the end of the log of {} may be missing after {}: {}", log.replica,
                            format_time(cursor.progress().newest_time), cause));
}

void report_earlier_runs(Reporter& reporter, const ContainerLog& oldest) {
  reporter.warn(fmt::format("the log of {} before restart {} is missing: its node keeps no older runs", oldest.replica,
                            oldest.restarts));
}

void report_deleted_attempts(Reporter& reporter, const ContainerLog& oldest) {
  reporter.warn(fmt::format("the log of {} before attempt {} is missing: the restart deleted its pod", oldest.replica,
                            oldest.attempt));
}

void report_deleted_logs(Reporter& reporter, const JobStatus& job, const LogQuery& query,
                         const std::set<std::string>& accounted_for) {
  const bool has_run = job.start_time || job.state == State::succeeded;
  if (!has_run) return;

  auto deleted = selected_replicas(job, query);
  std::erase_if(deleted, [&](const std::string& name) {
    return accounted_for.contains(name) || contains(query.kept_replicas, name);
  });
  if (deleted.empty()) return;

  const auto loss = deleted.size() == 1
                        ? fmt::format("the log of {} is missing: it was deleted with its pod", deleted.front())
                        : fmt::format("the log of each of {} is missing: they were deleted with their pods",
                                      join_first(deleted, /*max_named=*/3));
  reporter.warn(loss);
}

}  // namespace train::k8s
