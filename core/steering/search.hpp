#pragma once

#include <map>
#include <memory>
#include <optional>

#include "core/backend/context.hpp"
#include "core/backend/job_service.hpp"
#include "core/backend/search_notes.hpp"
#include "core/steering/note_format.hpp"

namespace train {

// What this process knows of one search that train steers. The truth is elsewhere, and others change it at any time:
//   - A trial's job has a fixed name, so only one process can start it, and its record has the trial's parameters.
//   - Whoever sees that job ended writes the trial's note, which then counts instead.
//   - A trial that has neither is yet to be started, even if it was started before.
class Search {
 public:
  // `jobs` is the backend's own service. It and `context` must outlive this.
  Search(JobService& jobs, Context& context, bool can_cancel, std::unique_ptr<SearchNotes> notes,
         SearchDefinition definition);

  [[nodiscard]] const SearchDefinition& definition() const { return definition_; }
  [[nodiscard]] const std::string& name() const { return definition_.job.name; }
  [[nodiscard]] SearchNotes& notes() const { return *notes_; }
  [[nodiscard]] SearchStatus trials() const;
  // The jobs of the trials that have no note yet, by ID.
  [[nodiscard]] const std::map<int, JobStatus>& running() const { return running_; }
  [[nodiscard]] bool is_over() const { return end_.has_value(); }
  // The IDs of the trials that are yet to be started, up to `count` of them.
  [[nodiscard]] std::vector<int> next_ids(int count) const;

  // Catches up with the notes and the jobs. False if the search has been deleted.
  bool refresh();
  // For one that has just been created, and so has nothing to catch up with.
  void assume_new() { is_loaded_ = true; }
  // Learns whether someone else has started that trial. True if so.
  bool look_for(int id);
  void add_running(int id, JobStatus job, const StringMap& parameters);
  // Gives a running trial the result that it has so far, and stops its job.
  void stop_early(int id, const Metrics& metrics);
  // Ends the search, unless it has ended, and stops every trial.
  void end(SearchEnd end);
  // For after trials have been started, which a cancel or a delete at the same time may have missed.
  void check_still_wanted();
  void remove();

  // As of the last refresh.
  [[nodiscard]] JobStatus status() const;
  // For a listing that has these jobs of its trials. It reads only a few notes.
  [[nodiscard]] JobStatus brief_status(const std::vector<JobStatus>& trial_jobs);

 private:
  void load();
  void cancel_trials();
  [[nodiscard]] bool is_own_trial(const JobStatus& job) const;
  void update_running();
  void update(int id, JobStatus job);
  bool take_note(int id);
  void settle(Trial trial);
  [[nodiscard]] std::vector<JobStatus> list_trial_jobs() const;
  [[nodiscard]] JobStatus status_with(SearchStatus search) const;

  JobService& jobs_;
  Context& context_;
  bool can_cancel_;
  std::unique_ptr<SearchNotes> notes_;
  SearchDefinition definition_;

  bool is_loaded_ = false;
  std::map<int, Trial> trials_;
  std::map<int, JobStatus> running_;
  std::optional<SearchEnd> end_;
};

}  // namespace train
