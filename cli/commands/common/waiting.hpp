#pragma once

#include "cli/commands/common/connection.hpp"

namespace train::cli {

// Waits for a job on behalf of `submit` and `wait`.
class Waiter {
 public:
  // Reads the flags, so that a bad one is found before anything is sent.
  Waiter(const Call& call, Session& session, const Format& format);

  // Prints the ended job, and throws unless it succeeded.
  void wait(const JobStatus& job, bool stream_logs);
  // For an error that cuts the command short: cancels the job or says that it goes on. Returns the error to end with.
  [[nodiscard]] Error leave(const Error& cause, const std::string& job_name, const Identity& identity);

 private:
  const Call& call_;
  Session& session_;
  const Format& format_;
  FollowOptions options_;
  bool cancel_on_exit_;
};

LogQuery read_log_query(const Call& call);
// Throws if `query` names a replica that the job lacks.
void check_replicas(const LogQuery& query, const std::vector<ReplicaStatus>& replicas);

}  // namespace train::cli
