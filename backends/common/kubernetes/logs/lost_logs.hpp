#pragma once

#include <set>
#include <string>
#include <string_view>

#include "backends/common/kubernetes/logs/container_log.hpp"

// Logs that cannot be read, and what the user is told of them.
namespace train::k8s {

constexpr const char* kPodWasDeleted = "its pod was deleted";

// Adds the query's advice to the first warning.
class GapReporter : public Reporter {
 public:
  // `target` must outlive this.
  GapReporter(Reporter& target, const LogQuery& query) : target_(target), advice_(query.gap_advice) {}

  void debug(std::string_view message) override { target_.debug(message); }
  void note(std::string_view message) override { target_.note(message); }
  void warn(std::string_view message) override;

 private:
  Reporter& target_;
  std::string advice_;
};

// Why a request for a log brought none. `response` is nothing if the connection broke.
std::string describe_log_failure(const std::optional<Response>& response, const LogCursor& cursor);
// Whether that description says that the node has removed the container or its log.
bool is_log_removed(std::string_view failure);

// Warns that a log was not read to its end.
void report_unread_log(Reporter& reporter, const ContainerLog& log, const LogCursor& cursor, std::string_view cause);
// Warns of the runs before `oldest`, the first that can be read.
void report_earlier_runs(Reporter& reporter, const ContainerLog& oldest);
// The same for the runs of earlier pods.
void report_deleted_attempts(Reporter& reporter, const ContainerLog& oldest);
// Warns of the replicas of an ended job whose pods are gone. `accounted_for` has the names of the others.
void report_deleted_logs(Reporter& reporter, const JobStatus& job, const LogQuery& query,
                         const std::set<std::string>& accounted_for);

}  // namespace train::k8s
