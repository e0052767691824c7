#pragma once

#include <set>

#include "core/submit/submit.hpp"

namespace train {

// Where a search keeps its notes, if its service has no place for them. Throws if the job names no store.
Uri home_of_search(const Job& search_job, const BackendInfo& backend);

// Plans the trials of one search, with its code packed and uploaded once.
class TrialPlanner {
 public:
  // `search_job` and `options` are those of plan_job.
  TrialPlanner(Job search_job, PrepareOptions options);

  [[nodiscard]] const Job& search_job() const { return search_job_; }
  [[nodiscard]] const PrepareOptions& options() const { return options_; }

  // `digest` is that of the search as it was submitted.
  [[nodiscard]] PlannedJob plan(Session& session, const std::string& digest, int id, const StringMap& parameters) const;
  // Uploads what no earlier trial has, and fills in the secrets.
  void stage_once(Plan& plan, Context& context);

 private:
  Job search_job_;
  PrepareOptions options_;
  std::set<std::string> uploaded_;
};

// The job's first trial, for a dry run. It asks no service, and so leaves out what a search that is resumed has found.
PlannedJob plan_first_trial(Session& session, const TrialPlanner& planner, Notices& notices);

}  // namespace train
