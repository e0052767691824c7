#pragma once

#include <map>
#include <memory>

#include "core/steering/steerer.hpp"

namespace train {

// A backend's service, in which each search that train steers is one more job. A job of the backend's own hides a
// search of the same name.
class SearchService : public JobService {
 public:
  // `session` must outlive this.
  explicit SearchService(Session& session) : session_(session) {}

  // Null unless `job` is such a search, and this has returned its status.
  [[nodiscard]] std::shared_ptr<Search> search_of(const JobStatus& job) const;
  // From now on, a watch of a search also steers it. `steerer` must outlive those watches.
  void steer_with(Steerer* steerer) { steerer_ = steerer; }
  // Lets `status` find the search of that job even before its first trial has been started.
  void expect_search(const Job& job);
  // Otherwise `list` leaves the trials' jobs out.
  void list_trials_too() { lists_trials_ = true; }

  void validate(const Plan& plan) override { jobs().validate(plan); }
  // For a search. It starts no trial, and takes only the job dir and the code's location from the plan.
  std::optional<JobStatus> create(const Job& job, const Plan& plan) override;
  void prepare_to_replace(const Job& job) override;

  std::optional<JobStatus> status(const std::string& name) override;
  std::vector<JobStatus> list() override;
  std::unique_ptr<LogReader> open_logs(const JobStatus& job, const LogQuery& query) override;
  std::unique_ptr<JobWatch> watch(const JobStatus& job, const LogQuery& query, LogSink* sink) override;
  void find_last_output(JobStatus& job) override;

  std::optional<Archive> fetch_code(const JobStatus& job) override;
  std::unique_ptr<ReplicaAccess> open_replicas(const JobStatus& job) override;
  void expect_command() override { jobs().expect_command(); }
  std::unique_ptr<Store> open_volume(const Uri& root, const std::string& job_image) override;

  void cancel(const JobStatus& job, const std::string& failure) override;
  void remove(const JobStatus& job) override;
  std::vector<CheckResult> doctor(const JobSpec& spec) override { return jobs().doctor(spec); }

 private:
  JobService& jobs() { return session_.own_service(); }
  // Null if the search would have them in a store, and no trial says in which.
  std::unique_ptr<SearchNotes> open_notes(const std::string& name, int known_trial);
  std::shared_ptr<Search> open_search(const std::string& name, int known_trial = 1);
  // Read once, since the search that is resumed may be the one that is replaced.
  const std::vector<Observation>& results_to_resume(const SearchSpec& search);

  Session& session_;
  Steerer* steerer_ = nullptr;
  bool lists_trials_ = false;
  std::map<std::string, std::shared_ptr<Search>> searches_;
  std::map<std::string, Uri> homes_;
  std::map<std::string, std::vector<Observation>> resumed_results_;
};

// For Session::extend_service.
std::unique_ptr<JobService> make_search_service(Session& session);

}  // namespace train
