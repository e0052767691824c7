#pragma once

#include <map>
#include <set>
#include <string>

#include "backends/common/kubernetes/client/api.hpp"
#include "backends/common/kubernetes/logs/followed_log.hpp"
#include "backends/common/kubernetes/logs/lost_logs.hpp"
#include "backends/common/kubernetes/status/pods.hpp"
#include "core/http/transport.hpp"

namespace train::k8s {

// Follows the log of each of a job's pods, across restarts. It delivers every line once, or warns of the gap.
class PodLogFollower {
 public:
  // `api`, `streams` and `sink` must outlive this. Lines arrive while `streams` is pumped.
  PodLogFollower(Api& api, StreamGroup& streams, LogQuery query, LogSink& sink);

  // Takes note of new containers, and of those that have ended or gone.
  void update(const JobStatus& job, const Pods& pods);
  // Opens the streams that are due. Returns whether every log has been read to its end, or given up.
  bool advance();
  // Stops reading, and warns of each log that may have more. `cause` is such as "the job was deleted".
  void give_up(const std::string& cause);

 private:
  void track(ContainerLog source, int attempt, bool job_ended);
  void report_unseen_replicas(const JobStatus& job, const Pods& pods);

  Api& api_;
  StreamGroup& streams_;
  LogQuery query_;
  LogSink& sink_;
  GapReporter reporter_;
  // By run id, and the highest by replica. A pod that was deleted is counted only here.
  std::map<std::string, int> attempts_;
  std::map<std::string, int> latest_attempts_;
  // By run id. Open streams refer to their entries, which a std::map never moves.
  std::map<std::string, FollowedLog> logs_;
  // The ids of runs that had ended before the tail which the user asked for.
  std::set<std::string> unwanted_runs_;
  bool has_seen_end_ = false;
};

}  // namespace train::k8s
