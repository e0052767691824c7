#pragma once

#include <vector>

#include "backends/common/kubernetes/client/api.hpp"
#include "backends/common/kubernetes/status/job_status.hpp"
#include "backends/common/untyped_backend.hpp"
#include "core/backend/job_service.hpp"

namespace train::k8s {

// The jobs of some kinds in one namespace.
class Service : public UntypedService {
 public:
  Service(const SettingValues& settings, Context& context, std::vector<const Kind*> kinds);

  void discover(const Job& job, SettingValues& settings, Notices& notices) override;
  void validate(const Plan& plan) override;
  std::optional<JobStatus> create(const Job& job, const Plan& plan) override;
  void complete(const JobStatus& existing, const Job& job, const Plan& plan) override;
  std::optional<JobStatus> status(const std::string& name) override;
  std::vector<JobStatus> list() override;
  std::unique_ptr<LogReader> open_logs(const JobStatus& job, const LogQuery& query) override;
  std::unique_ptr<JobWatch> watch(const JobStatus& job, const LogQuery& query, LogSink* sink) override;
  void cancel(const JobStatus& job, const std::string& failure) override;
  void remove(const JobStatus& job) override;
  std::vector<CheckResult> doctor(const JobSpec& spec) override;

 protected:
  Api& api() { return api_; }
  // Chooses the kind of object for a job, from what the cluster has.
  virtual void discover_workload(const Job& job, SettingValues& settings, Notices& notices);

 private:
  std::optional<Value> find(const std::string& native_name);
  // The object behind a status that this service gave. Nothing if it is gone.
  std::optional<Value> object_of(const JobStatus& job);
  List pods_of(const Value& job);
  void create_companions(const Value& job, const Plan& plan);
  void create_companion(const Value& job, Value companion);

  Api api_;
  SettingValues settings_;
  std::vector<const Kind*> kinds_;
  // The job that was read or created last.
  Value last_;
};

}  // namespace train::k8s
