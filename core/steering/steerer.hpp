#pragma once

#include <set>

#include "core/steering/heartbeat.hpp"
#include "core/steering/search.hpp"
#include "core/steering/trial_plans.hpp"

namespace train {

// Starts a search's trials, and stops poor ones. Any number of these may steer one search, and be killed at any moment.
class Steerer {
 public:
  // `session` must outlive this.
  Steerer(Session& session, TrialPlanner planner, SteererKind kind)
      : session_(session), planner_(std::move(planner)), kind_(kind) {}

  [[nodiscard]] const TrialPlanner& planner() const { return planner_; }

  // Does what the search needs now. Call it after each refresh.
  void step(Search& search);

 private:
  void beat(Search& search);
  void finish_others_submits(const Search& search);
  void stop_poor_trials(Search& search);
  void start_trials(Search& search);
  void start_batch(Search& search, const std::vector<int>& ids);

  Session& session_;
  TrialPlanner planner_;
  SteererKind kind_;
  Deadline next_heartbeat_;
  Deadline next_look_at_curves_;
  Deadline next_start_;
  // The instances of the jobs that are known to have all their parts.
  std::set<std::string> complete_jobs_;
};

}  // namespace train
