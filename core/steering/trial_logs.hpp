#pragma once

#include <map>
#include <memory>
#include <set>

#include "core/steering/search.hpp"

namespace train {

// The logs of a search's trials as one, in which a replica is called trial-3, or trial-3/worker-1 if there are several.
// A query's replicas may be such names too.
class TrialLogs {
 public:
  // `jobs` and `context` must outlive this.
  TrialLogs(JobService& jobs, Context& context, std::string search_name, const LogQuery& query);
  ~TrialLogs();

  // What each trial has logged so far.
  void read(const SearchStatus& search, LogSink& sink);
  // What is new since the last call. A few running trials are followed at a time, and the others wait for their turn.
  void follow(const SearchStatus& search, LogSink& sink);

 private:
  class NamingSink;
  struct Followed;

  [[nodiscard]] bool is_wanted(int id) const;
  void read_one(const JobStatus& job, int id, LogSink& sink);

  JobService& jobs_;
  Context& context_;
  std::string search_name_;
  LogQuery query_;
  std::set<std::string> wanted_trials_;
  std::set<int> started_;
  std::map<int, std::unique_ptr<Followed>> followed_;
};

}  // namespace train
