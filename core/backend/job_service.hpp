#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/backend/job.hpp"
#include "core/backend/logs.hpp"
#include "core/backend/plan.hpp"
#include "core/backend/setting.hpp"
#include "core/backend/status.hpp"

namespace train {

class ReplicaAccess;
class SearchNotes;
class Store;

struct PlannedJob {
  Job job;
  Plan plan;
  // Whether submit_job has come as far as a request after which the job may be running.
  bool was_sent = false;
};

// Follows one job's status and logs.
class JobWatch {
 public:
  virtual ~JobWatch() = default;
  // Waits up to `timeout` for a change, delivering logs meanwhile. Nothing once the job is gone.
  // Returns an ended job only after the last of its logs, or once the TimeLimit has passed.
  // May be called again after it threw.
  virtual std::optional<JobStatus> next(Milliseconds timeout) = 0;
};

// One line of `train doctor`.
struct CheckResult {
  // `unknown` is for a check that could not be made, as for lack of a permission.
  enum class Result : std::uint8_t { ok, warning, failure, unknown };
  Result result = Result::ok;
  std::string subject;
  std::string detail;
  std::string fix;
};

// One service's jobs. Jobs that train did not create are not among them. A failed request throws.
class JobService {
 public:
  virtual ~JobService() = default;

  // Asks the service to check the plan without storing anything.
  virtual void validate(const Plan& plan);
  // Nothing if the name is taken by another of train's jobs.
  virtual std::optional<JobStatus> create(const Job& job, const Plan& plan) = 0;
  // Whether `create` costs no more than `status` when the name is taken, so that a submit need not look first.
  virtual bool creates_cheaply(const Job& /*job*/, const Plan& /*plan*/) { return false; }
  // Like `create` for many, perhaps at once. `on_result` is told of each that has got an answer, even if this then
  // throws.
  using OnCreated = std::function<void(std::size_t index, std::optional<JobStatus> job)>;
  virtual void create_all(const std::vector<PlannedJob>& jobs, const OnCreated& on_result);
  // Comes before an ended job is removed to make room for `job`. Throws if `job` could then not be created.
  virtual void prepare_to_replace(const Job& /*job*/) {}
  // Finishes what an interrupted create of this same job may have left undone.
  virtual void complete(const JobStatus& existing, const Job& job, const Plan& plan);

  virtual std::optional<JobStatus> status(const std::string& name) = 0;
  // In any order. Replicas and reasons may be less detailed than `status` gives them.
  virtual std::vector<JobStatus> list() = 0;
  virtual std::unique_ptr<LogReader> open_logs(const JobStatus& job, const LogQuery& query) = 0;
  // `sink` may be null.
  virtual std::unique_ptr<JobWatch> watch(const JobStatus& job, const LogQuery& query, LogSink* sink) = 0;
  // Fills in when each replica last wrote to its log, where the service can tell.
  virtual void find_last_output(JobStatus& job);

  // The code that was sent with the job, byte for byte. Nothing if the service no longer has it.
  virtual std::optional<Archive> fetch_code(const JobStatus& job);
  // Only for a backend with Feature::replica_access.
  virtual std::unique_ptr<ReplicaAccess> open_replicas(const JobStatus& job);
  // Says that a command is about to be run in a replica, so that the service can prepare while the job is looked up.
  virtual void expect_command() {}
  // A volume that can be reached only through the service. Null if it has no such volumes.
  // If it needs a helper container and no setting names the image, it uses `job_image`, which may be empty.
  virtual std::unique_ptr<Store> open_volume(const Uri& root, const std::string& job_image);

  // Stops a job that has not ended and keeps its record. With `failure`, it ends as failed for that reason.
  virtual void cancel(const JobStatus& job, const std::string& failure) = 0;
  // Stops the job and frees its name. Leaves a later job of the same name alone.
  virtual void remove(const JobStatus& job) = 0;

  // These two are only for a backend that keeps a search's notes. Opening them sends no request.
  virtual std::unique_ptr<SearchNotes> open_search_notes(const std::string& search_name);
  virtual Strings list_searches() { return {}; }

  // Checks that jobs can run here. `spec` holds what the target asks of every job.
  virtual std::vector<CheckResult> doctor(const JobSpec& spec);
};

}  // namespace train
