#include "core/steering/search.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/backend/record.hpp"
#include "core/base/redaction.hpp"
#include "core/steering/rules.hpp"
#include "core/submit/job_metrics.hpp"

namespace train {
namespace {

// Above this, one listing costs the service less than a request for each job.
constexpr std::size_t kMaxTrialsAskedSingly = 5;

int trial_id_of(const JobStatus& job) { return parse_trial_name(job.name).value_or(TrialName()).id; }

void copy_state(const JobStatus& job, Trial& trial) {
  trial.state = job.state;
  trial.reason = redact(job.reason);
  trial.start_time = job.start_time;
  trial.end_time = job.end_time;
}

}  // namespace

Search::Search(JobService& jobs, Context& context, bool can_cancel, std::unique_ptr<SearchNotes> notes,
               SearchDefinition definition)
    : jobs_(jobs),
      context_(context),
      can_cancel_(can_cancel),
      notes_(std::move(notes)),
      definition_(std::move(definition)) {}

SearchStatus Search::trials() const {
  SearchStatus search{.spec = definition_.spec};
  for (const auto& [id, trial] : trials_) search.trials.push_back(trial);
  for (const auto& [point, is_pending, objective] : definition_.earlier) {
    if (objective && (!search.earlier_best || search.spec.is_better(*objective, *search.earlier_best)))
      search.earlier_best = objective;
  }
  return search;
}

std::vector<int> Search::next_ids(int count) const {
  std::vector<int> ids;
  for (int id = 1; id <= definition_.spec.trials && std::ssize(ids) < count; ++id) {
    if (!trials_.contains(id)) ids.push_back(id);
  }
  return ids;
}

bool Search::refresh() {
  const auto text = notes_->read(kSearchNote);
  if (!text) return false;
  auto current = read_definition(*text, name());
  if (current.job.identity.digest != definition_.job.identity.digest) return false;
  // The same search has been deleted and submitted again.
  if (current.job.create_time != definition_.job.create_time) is_loaded_ = false;
  definition_ = std::move(current);

  if (is_loaded_) {
    end_ = read_end(notes_->read(kEndNote));
    update_running();
  } else {
    load();
  }
  for (auto next = next_ids(1); !next.empty() && look_for(next.front());) next = next_ids(1);
  if (!end_) {
    if (auto reached = verdict(trials())) end(std::move(*reached));
  }
  return true;
}

void Search::load() {
  trials_.clear();
  running_.clear();
  const auto notes = notes_->read_all();
  end_ = read_end(lookup(notes, kEndNote));
  for (const auto& [key, text] : notes) {
    auto trial = key.starts_with("trial-") ? read_trial(text) : std::nullopt;
    if (trial) trials_[trial->id] = std::move(*trial);
  }

  if (!next_ids(1).empty()) {
    for (const auto& job : list_trial_jobs()) {
      if (!trials_.contains(trial_id_of(job))) look_for(trial_id_of(job));
    }
  }
  is_loaded_ = true;
}

void Search::update_running() {
  std::map<std::string, State> listed_states;
  if (running_.size() > kMaxTrialsAskedSingly) {
    for (const auto& job : list_trial_jobs()) listed_states[job.instance] = job.state;
  }

  const auto earlier = running_;
  for (const auto& [id, job] : earlier) {
    const auto listed = listed_states.find(job.instance);
    // A listing does not tell why a job waits, so the first is always looked at.
    if (listed != listed_states.end() && listed->second == job.state && id != earlier.begin()->first) continue;

    auto current = jobs_.status(job.name);
    if (current && current->instance == job.instance) {
      update(id, std::move(*current));
    } else {
      running_.erase(id);
      trials_.erase(id);
      look_for(id);
    }
  }
}

bool Search::look_for(int id) {
  // In this order, a job that ends and is deleted in between has left its note by the time that it is read.
  auto job = jobs_.status(trial_job_name(name(), id));
  if (take_note(id)) return true;
  if (!job) return false;

  if (!is_own_trial(*job)) {
    throw Error(ErrorKind::rejected, fmt::format("job {} exists, and is not a trial of search {}", job->name, name()),
                "delete that job, or choose another name for the search");
  }
  trials_[id] = {.id = id, .parameters = job->record["trial"]["parameters"].text_map()};
  update(id, std::move(*job));
  return true;
}

void Search::add_running(int id, JobStatus job, const StringMap& parameters) {
  trials_[id] = {.id = id, .parameters = parameters};
  update(id, std::move(job));
}

void Search::update(int id, JobStatus job) {
  if (!has_ended(job.state)) {
    copy_state(job, trials_.at(id));
    running_[id] = std::move(job);
    return;
  }
  // So that it is looked at again if its log cannot be read now.
  running_.try_emplace(id, job).first->second.state = State::running;
  if (take_note(id)) return;

  auto trial = trials_.at(id);
  copy_state(job, trial);
  const auto& search = definition_.spec;
  if (!search.metric.empty()) {
    auto metrics = read_logged_metrics(jobs_, job, {}, context_);
    if (trial.state == State::succeeded && metrics.meanings(search.metric).empty()) {
      add_event_files(metrics, job.job_dir, context_);
      // An earlier search may have had the same job dir.
      if (job.create_time) metrics.forget_events_before(*job.create_time);
    }
    take_result(trial, search, metrics);
  }
  settle(std::move(trial));
}

bool Search::take_note(int id) {
  auto trial = read_trial(notes_->read(trial_note_key(id)).value_or(""));
  if (!trial) return false;
  trials_[id] = std::move(*trial);
  running_.erase(id);
  return true;
}

void Search::settle(Trial trial) {
  const int id = trial.id;
  try {
    if (!notes_->add(trial_note_key(id), write_trial(trial)) && take_note(id)) return;
  } catch (const Error& error) {
    // Someone who may only read still gets to see the result.
    if (error.kind() != ErrorKind::rejected) throw;
    context_.reporter.warn(fmt::format("the result of trial {} lasts only as long as its job: {}", id, error.what()));
  }
  trials_[id] = std::move(trial);
  running_.erase(id);
}

void Search::stop_early(int id, const Metrics& metrics) {
  const auto job = running_.at(id);
  auto trial = trials_.at(id);
  trial.state = State::succeeded;
  trial.stopped_early = true;
  trial.end_time = context_.clock.now();
  take_result(trial, definition_.spec, metrics);
  // The note comes first, or another process would take the trial for a cancelled one.
  settle(std::move(trial));
  jobs_.cancel(job, "");
}

void Search::end(SearchEnd end) {
  end.time = context_.clock.now();
  if (!end_) end_ = notes_->add(kEndNote, write_end(end)) ? end : read_end(notes_->read(kEndNote)).value_or(end);
  cancel_trials();
}

void Search::cancel_trials() {
  for (const auto& listed : can_cancel_ ? list_trial_jobs() : std::vector<JobStatus>()) {
    const auto job = is_active(listed.state) ? jobs_.status(listed.name) : std::nullopt;
    if (job && is_own_trial(*job)) jobs_.cancel(*job, "");
  }
}

void Search::check_still_wanted() {
  if (!notes_->read(kSearchNote)) {
    for (const auto& [id, job] : running_) jobs_.remove(job);
    end_ = SearchEnd{.state = State::cancelled};
  } else if (const auto ended = read_end(notes_->read(kEndNote))) {
    end(*ended);
  }
}

bool Search::is_own_trial(const JobStatus& job) const {
  return job.record["trial"]["search"].text() == definition_.job.identity.digest;
}

void Search::remove() {
  notes_->add(kEndNote, write_end({.state = State::cancelled, .time = context_.clock.now()}));
  // All are told to stop before the first is waited for.
  cancel_trials();
  auto jobs = list_trial_jobs();
  // Where the notes are in a store, the first trial says where.
  std::ranges::sort(jobs, std::greater(), trial_id_of);
  for (const auto& listed : jobs) {
    const auto job = jobs_.status(listed.name);
    if (job && is_own_trial(*job)) jobs_.remove(*job);
  }
  notes_->remove_all();
}

std::vector<JobStatus> Search::list_trial_jobs() const {
  auto jobs = jobs_.list();
  std::erase_if(jobs, [&](const JobStatus& job) {
    const auto trial = parse_trial_name(job.name);
    return !trial || trial->search != name() || trial->id > definition_.spec.trials;
  });
  return jobs;
}

JobStatus Search::status() const {
  auto job = status_with(trials());
  if (end_ && can_cancel_ && !running_.empty()) {
    job.state = State::cancelling;
    job.end_time.reset();
  }
  // Until one trial has run, the search is as far as its first.
  const bool only_waits =
      std::ranges::all_of(trials_, [](const auto& entry) { return is_waiting(entry.second.state); });
  if (!end_ && only_waits && !running_.empty()) {
    const auto& first = running_.begin()->second;
    job.state = first.state;
    job.reason = first.reason;
    job.advice = first.advice;
    job.stuck = first.stuck;
  }
  return job;
}

JobStatus Search::brief_status(const std::vector<JobStatus>& trial_jobs) {
  end_ = read_end(notes_->read(kEndNote));
  auto job = status_with({.spec = definition_.spec});
  job.record = record_of_submitter(recorded_submitter(job.record));
  const bool only_waits = !trial_jobs.empty() && std::ranges::all_of(trial_jobs, is_waiting, &JobStatus::state);
  if (!end_) job.state = only_waits ? trial_jobs.front().state : State::running;
  if (!end_ && only_waits) job.reason = trial_jobs.front().reason;
  return job;
}

JobStatus Search::status_with(SearchStatus search) const {
  auto job = definition_.job;
  job.state = search.trials.empty() ? State::queued : State::running;
  for (const auto& trial : search.trials) {
    if (trial.start_time && (!job.start_time || trial.start_time < job.start_time)) job.start_time = trial.start_time;
  }
  if (end_) {
    job.state = end_->state;
    job.reason = end_->reason;
    job.advice = end_->advice;
    job.end_time = end_->time;
  }
  job.search = std::make_shared<SearchStatus>(std::move(search));
  return job;
}

}  // namespace train
