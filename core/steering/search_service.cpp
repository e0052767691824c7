#include "core/steering/search_service.hpp"

#include <fmt/format.h>

#include "core/backend/record.hpp"
#include "core/backend/replica_access.hpp"
#include "core/steering/rules.hpp"
#include "core/steering/search_watch.hpp"
#include "core/steering/stored_notes.hpp"
#include "core/steering/trial_logs.hpp"

namespace train {
namespace {

class SearchLogReader : public LogReader {
 public:
  SearchLogReader(JobService& jobs, Context& context, const JobStatus& search, const LogQuery& query)
      : search_(search.search), logs_(jobs, context, search.name, query) {}

  void read(LogSink& sink, bool) override {
    if (!search_) return;
    const auto search = search_;
    search_ = nullptr;
    logs_.read(*search, sink);
  }

 private:
  // Null once it has been read.
  std::shared_ptr<const SearchStatus> search_;
  TrialLogs logs_;
};

// The search's record says where its code is staged, as a job's does.
Value record_of_search(const Job& job, const Plan& plan) {
  auto record = record_with_code_location(job, plan);
  if (!plan.job_dir.empty()) record.set("jobDir", plan.job_dir);
  return record;
}

}  // namespace

std::unique_ptr<JobService> make_search_service(Session& session) { return std::make_unique<SearchService>(session); }

std::shared_ptr<Search> SearchService::search_of(const JobStatus& job) const {
  const auto found = searches_.find(job.name);
  const bool is_steered =
      job.search && found != searches_.end() && found->second->definition().job.instance == job.instance;
  return is_steered ? found->second : nullptr;
}

void SearchService::expect_search(const Job& job) {
  if (!session_.info().keeps_search_notes) homes_[job.spec.name] = home_of_search(job, session_.info());
}

std::unique_ptr<SearchNotes> SearchService::open_notes(const std::string& name, int known_trial) {
  if (session_.info().keeps_search_notes) return jobs().open_search_notes(name);
  if (!homes_.contains(name)) {
    const auto trial = jobs().status(trial_job_name(name, known_trial));
    const auto home = trial ? try_parse_uri(trial->record["trial"]["home"].text()) : std::nullopt;
    // Anyone who may edit a job can write its record.
    if (!home || home->kind == Uri::Kind::local) return nullptr;
    homes_[name] = *home;
  }
  return notes_in_store(session_.context().stores, homes_.at(name), name);
}

std::shared_ptr<Search> SearchService::open_search(const std::string& name, int known_trial) {
  auto notes = open_notes(name, known_trial);
  const auto text = notes ? notes->read(kSearchNote) : std::nullopt;
  if (!text) return nullptr;
  auto definition = read_definition(*text, name);
  if (definition.job.name != name) return nullptr;
  if (!session_.info().data.sees_this_machine() && !is_remote(definition.job.job_dir)) definition.job.job_dir.clear();

  const bool can_cancel = supports(session_.info().capabilities, Feature::cancel);
  return searches_[name] =
             std::make_shared<Search>(jobs(), session_.context(), can_cancel, std::move(notes), std::move(definition));
}

const std::vector<Observation>& SearchService::results_to_resume(const SearchSpec& search) {
  if (search.resumes.empty() || resumed_results_.contains(search.resumes)) return resumed_results_[search.resumes];
  const auto job = status(search.resumes);
  if (!job || !job->search)
    throw Error(ErrorKind::rejected, fmt::format("there is no search {} to resume", search.resumes));
  const auto& earlier = job->search->spec;
  if (earlier.metric != search.metric || earlier.minimizes != search.minimizes) {
    throw usage_error(
        fmt::format("search {} had another metric or goal, so this one cannot resume it", search.resumes));
  }

  const auto steered = search_of(*job);
  auto observations = steered ? steered->definition().earlier : std::vector<Observation>();
  for (const auto& trial : job->search->trials) {
    // A point whose trial failed or was cancelled may be tried again.
    if (trial.state != State::succeeded) continue;
    observations.push_back(
        {.point = trial.parameters, .objective = trial.result ? std::optional(trial.result->value) : std::nullopt});
  }

  const Space space(search.parameters);
  const auto fits = [&](const Observation& observation) { return space.position_of(observation.point).has_value(); };
  if (std::ranges::none_of(observations, fits)) {
    session_.context().reporter.warn(
        fmt::format("search {} has no result within these parameters, so this one starts afresh", search.resumes));
  }
  return resumed_results_[search.resumes] = std::move(observations);
}

void SearchService::prepare_to_replace(const Job& job) {
  const auto asked = job.spec.search.value_or(SearchSpec());
  with_defaults(asked, job.spec.name, results_to_resume(asked), session_.info().data.sees_this_machine());
}

std::optional<JobStatus> SearchService::create(const Job& job, const Plan& plan) {
  const auto& name = job.spec.name;
  const auto& info = session_.info();
  const auto asked = job.spec.search.value_or(SearchSpec());
  expect_search(job);

  auto earlier = results_to_resume(asked);
  SearchDefinition definition{.job = {.name = name,
                                      .identity = job.identity,
                                      .labels = job.spec.labels,
                                      .create_time = session_.context().clock.now(),
                                      .record = record_of_search(job, plan)},
                              .earlier = std::move(earlier)};
  definition.spec = with_defaults(asked, name, definition.earlier, info.data.sees_this_machine());
  if (definition.spec.trials < asked.trials) {
    session_.context().reporter.note(
        fmt::format("there are only {} to try, so that is the number of trials",
                    count_of(static_cast<std::size_t>(definition.spec.trials), "combination")));
  }

  const auto notes = open_notes(name, 1);
  if (!notes->add(kSearchNote, write_definition(definition))) return std::nullopt;
  if (job.archive) notes->keep_code(*job.archive);
  const auto search = open_search(name);
  if (!search) return std::nullopt;
  search->assume_new();
  return search->status();
}

std::optional<JobStatus> SearchService::status(const std::string& name) {
  if (auto job = jobs().status(name)) return job;
  const auto known = searches_.find(name);
  auto search = known == searches_.end() ? nullptr : known->second;
  if (!search || !search->refresh()) {
    search = open_search(name);
    if (!search || !search->refresh()) return std::nullopt;
  }

  auto job = search->status();
  note_lack_of_steering(*search, job, session_.context().clock.now());
  return job;
}

std::vector<JobStatus> SearchService::list() {
  auto listed = jobs().list();
  const bool service_knows_searches = session_.info().keeps_search_notes;
  std::map<std::string, std::vector<JobStatus>> trial_jobs;
  for (const auto& name : service_knows_searches ? jobs().list_searches() : Strings()) trial_jobs[name];
  for (const auto& job : listed) {
    const auto trial = parse_trial_name(job.name);
    if (trial && (!service_knows_searches || trial_jobs.contains(trial->search)))
      trial_jobs[trial->search].push_back(job);
  }

  for (const auto& [name, trials] : trial_jobs) {
    try {
      const auto known_trial = trials.empty() ? std::nullopt : parse_trial_name(trials.front().name);
      const auto search = open_search(name, known_trial ? known_trial->id : 1);
      if (!search) continue;
      auto job = search->brief_status(trials);
      note_lack_of_steering(*search, job, session_.context().clock.now());
      const auto is_its_trial = [&](const JobStatus& each) {
        const auto trial = parse_trial_name(each.name);
        return trial && trial->search == job.name && trial->id <= search->definition().spec.trials;
      };
      if (!lists_trials_) std::erase_if(listed, is_its_trial);
      listed.push_back(std::move(job));
    } catch (const Error& error) {
      // One search that cannot be read must not hide the other jobs.
      if (error.kind() != ErrorKind::rejected && error.kind() != ErrorKind::usage) throw;
      session_.context().reporter.warn(fmt::format("cannot read search {}: {}", name, error.what()));
    }
  }
  return listed;
}

std::unique_ptr<LogReader> SearchService::open_logs(const JobStatus& job, const LogQuery& query) {
  if (!search_of(job)) return jobs().open_logs(job, query);
  return std::make_unique<SearchLogReader>(jobs(), session_.context(), job, query);
}

std::unique_ptr<JobWatch> SearchService::watch(const JobStatus& job, const LogQuery& query, LogSink* sink) {
  auto search = search_of(job);
  return search ? watch_search(std::move(search), session_, steerer_, query, sink) : jobs().watch(job, query, sink);
}

void SearchService::find_last_output(JobStatus& job) {
  if (!job.search) jobs().find_last_output(job);
}

std::optional<Archive> SearchService::fetch_code(const JobStatus& job) {
  const auto search = search_of(job);
  if (!search) return jobs().fetch_code(job);
  if (auto archive = search->notes().fetch_code(job)) return archive;
  const auto trial = jobs().status(trial_job_name(job.name, 1));
  return trial ? jobs().fetch_code(*trial) : std::nullopt;
}

std::unique_ptr<ReplicaAccess> SearchService::open_replicas(const JobStatus& job) {
  const auto search = search_of(job);
  if (!search) return jobs().open_replicas(job);
  const int id = search->running().empty() ? 1 : search->running().begin()->first;
  throw usage_error(fmt::format("job {} is a search, and only its trials have replicas", job.name),
                    "name one of them, such as " + trial_job_name(job.name, id));
}

std::unique_ptr<Store> SearchService::open_volume(const Uri& root, const std::string& job_image) {
  return jobs().open_volume(root, job_image);
}

void SearchService::cancel(const JobStatus& job, const std::string& failure) {
  if (const auto search = search_of(job)) {
    search->end({.state = failure.empty() ? State::cancelled : State::failed, .reason = failure});
  } else {
    jobs().cancel(job, failure);
  }
}

void SearchService::remove(const JobStatus& job) {
  if (const auto search = search_of(job)) {
    search->remove();
    searches_.erase(job.name);
  } else {
    jobs().remove(job);
  }
}

}  // namespace train
