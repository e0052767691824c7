#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "backends/common/kubernetes/claims/claim_store.hpp"
#include "backends/common/kubernetes/client/api.hpp"
#include "backends/common/kubernetes/service/jobs.hpp"
#include "backends/common/kubernetes/service/search_notes.hpp"
#include "backends/common/kubernetes/service/validate.hpp"
#include "backends/common/kubernetes/settings.hpp"
#include "backends/common/typed_backend.hpp"
#include "core/backend/replica_access.hpp"

namespace train::k8s {

// All of a Kubernetes backend's service but `discover` and `doctor`, which depend on its operators.
template <typename BackendFacts>
class Service : public DiscoveringService<BackendFacts> {
 public:
  // `job_kinds` are the kinds of job that the backend can create. `settings` and `context` must outlive this.
  Service(const Settings& settings, Context& context, std::vector<const Kind*> job_kinds)
      : shared_settings_(settings), api_(load_access(settings.cluster), context), jobs_(api_, std::move(job_kinds)) {}

  void validate(const Plan& plan) override { validate_plan(api_, plan); }
  std::optional<JobStatus> create(const Job& job, const Plan& plan) override { return jobs_.create(job, plan); }
  void create_all(const std::vector<PlannedJob>& jobs, const JobService::OnCreated& on_result) override {
    jobs_.create_all(jobs, on_result);
  }
  void complete(const JobStatus& existing, const Job&, const Plan& plan) override { jobs_.complete(existing, plan); }

  std::optional<JobStatus> status(const std::string& name) override { return jobs_.status(name); }
  std::vector<JobStatus> list() override { return jobs_.list(); }
  void find_last_output(JobStatus& job) override { jobs_.find_last_output(job); }
  std::unique_ptr<LogReader> open_logs(const JobStatus& job, const LogQuery& query) override {
    return jobs_.open_logs(job, query);
  }
  std::unique_ptr<JobWatch> watch(const JobStatus& job, const LogQuery& query, LogSink* sink) override {
    return jobs_.watch(job, query, sink);
  }

  std::optional<Archive> fetch_code(const JobStatus& job) override { return jobs_.fetch_code(job); }
  std::unique_ptr<ReplicaAccess> open_replicas(const JobStatus& job) override { return jobs_.open_replicas(job); }

  void cancel(const JobStatus& job, const std::string& failure) override { jobs_.cancel(job, failure); }
  void remove(const JobStatus& job) override { jobs_.remove(job); }

  std::unique_ptr<SearchNotes> open_search_notes(const std::string& search_name) override {
    return notes_in_config_maps(api_, search_name);
  }
  Strings list_searches() override { return searches_in_namespace(api_); }

  void expect_command() override { api_.expect_websocket(); }

  std::unique_ptr<Store> open_volume(const Uri& root, const std::string& job_image) override {
    auto settings = shared_settings_;
    if (settings.pvc_image.empty()) settings.pvc_image = job_image;
    return make_claim_store(api_, settings, root.container);
  }

 protected:
  Api& api() { return api_; }

 private:
  const Settings& shared_settings_;
  Api api_;
  Jobs jobs_;
};

}  // namespace train::k8s
