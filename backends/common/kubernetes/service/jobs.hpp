#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "backends/common/kubernetes/client/api.hpp"
#include "backends/common/kubernetes/logs/crash_logs.hpp"
#include "core/backend/job_service.hpp"

namespace train::k8s {

// train's jobs of some kinds in one namespace. Each method keeps the contract of its namesake in JobService.
class Jobs {
 public:
  // `api` must outlive this.
  Jobs(Api& api, std::vector<const Kind*> kinds) : api_(api), kinds_(std::move(kinds)), crash_logs_(api) {}

  std::optional<JobStatus> create(const Job& job, const Plan& plan);
  void create_all(const std::vector<PlannedJob>& jobs, const JobService::OnCreated& on_result);
  void complete(const JobStatus& existing, const Plan& plan);
  std::optional<JobStatus> status(const std::string& name);
  std::vector<JobStatus> list();
  void find_last_output(JobStatus& job);
  std::unique_ptr<LogReader> open_logs(const JobStatus& job, const LogQuery& query);
  std::unique_ptr<JobWatch> watch(const JobStatus& job, const LogQuery& query, LogSink* sink);
  std::optional<Archive> fetch_code(const JobStatus& job);
  std::unique_ptr<ReplicaAccess> open_replicas(const JobStatus& job);
  void cancel(const JobStatus& job, const std::string& failure);
  void remove(const JobStatus& job);

 private:
  // The job of any of our kinds whose object has this name.
  std::optional<Value> find(const std::string& object_name);
  // The object behind a status. Nothing if it is gone, or a later job has its name.
  std::optional<Value> object_of(const JobStatus& job);
  // Adds to a failed job's reason what only its logs can tell.
  void explain_failure(JobStatus& job);

  Api& api_;
  std::vector<const Kind*> kinds_;
  // The job that was read or created last, which saves the next call a request.
  Value cached_job_;
  // Those of the last `status`.
  List cached_pods_;
  // Of the job that was watched last.
  CrashLogs crash_logs_;
};

}  // namespace train::k8s
