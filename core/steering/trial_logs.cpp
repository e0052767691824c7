#include "core/steering/trial_logs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/submit/job_logs.hpp"

namespace train {

class TrialLogs::NamingSink : public LogSink {
 public:
  NamingSink(int id, const JobStatus& job, LogSink& target)
      : trial_(trial_note_key(id)), has_one_replica_(job.replicas.size() <= 1), target_(target) {}

  void write(const LogLine& line) override { target_.write(renamed(line)); }
  void preview(const LogLine& line) override { target_.preview(renamed(line)); }
  void flush() override { target_.flush(); }
  void read_failed(const Error& error, bool /*job_ended*/) override { target_.read_failed(error, /*job_ended=*/false); }

 private:
  LogLine renamed(LogLine line) {
    name_ = has_one_replica_ ? trial_ : fmt::format("{}/{}", trial_, line.replica);
    line.replica = name_;
    return line;
  }

  std::string trial_;
  bool has_one_replica_;
  LogSink& target_;
  std::string name_;
};

struct TrialLogs::Followed {
  NamingSink sink;
  std::unique_ptr<JobWatch> watch;
};

TrialLogs::TrialLogs(JobService& jobs, Context& context, std::string search_name, const LogQuery& query)
    : jobs_(jobs), context_(context), search_name_(std::move(search_name)), query_(query) {
  query_.replicas.clear();
  for (const auto& name : query.replicas) {
    const auto [trial, replica] = name.starts_with("trial-") ? cut(name, "/") : std::pair(std::string(), name);
    if (!trial.empty()) wanted_trials_.insert(trial);
    if (!replica.empty()) query_.replicas.push_back(replica);
  }
}

TrialLogs::~TrialLogs() = default;

bool TrialLogs::is_wanted(int id) const {
  return wanted_trials_.empty() || wanted_trials_.contains(trial_note_key(id));
}

void TrialLogs::read_one(const JobStatus& job, int id, LogSink& sink) {
  NamingSink named(id, job, sink);
  read_job_logs(jobs_, job, query_, named, context_);
}

void TrialLogs::read(const SearchStatus& search, LogSink& sink) {
  for (const auto& name : wanted_trials_) {
    const auto has_name = [&](const Trial& trial) { return trial_note_key(trial.id) == name; };
    if (std::ranges::any_of(search.trials, has_name)) continue;
    throw usage_error(fmt::format("search {} has no {}", search_name_, name),
                      fmt::format("it has started {}", count_of(search.trials.size(), "trial")));
  }

  Strings gone;
  for (const auto& trial : search.trials) {
    if (!is_wanted(trial.id)) continue;
    const auto job = jobs_.status(trial_job_name(search_name_, trial.id));
    if (job) read_one(*job, trial.id, sink);
    if (!job) gone.push_back(trial_job_name(search_name_, trial.id));
  }
  if (gone.empty()) return;
  context_.reporter.warn(
      fmt::format("the logs of {} went with those jobs; if they were kept, `train logs {} --job-dir FOLDER` reads one "
                  "from its own folder in the job dir",
                  join_first(gone), gone.front()));
}

void TrialLogs::follow(const SearchStatus& search, LogSink& sink) {
  constexpr std::size_t kMaxFollowed = 8;
  constexpr Milliseconds kTimeForEach{5};
  for (const auto& trial : search.trials) {
    const bool must_wait = is_waiting(trial.state) || (!has_ended(trial.state) && followed_.size() >= kMaxFollowed);
    if (started_.contains(trial.id) || !is_wanted(trial.id) || must_wait) continue;

    const auto job = jobs_.status(trial_job_name(search_name_, trial.id));
    if (job && has_ended(trial.state)) {
      read_one(*job, trial.id, sink);
    } else if (job) {
      auto followed = std::make_unique<Followed>(Followed{.sink = NamingSink(trial.id, *job, sink)});
      followed->watch = jobs_.watch(*job, query_, &followed->sink);
      followed_[trial.id] = std::move(followed);
    }
    started_.insert(trial.id);
  }

  for (const auto& trial : search.trials) {
    // A trial's last lines come before the news of its end.
    const bool must_finish = has_ended(trial.state) && !trial.stopped_early;
    while (followed_.contains(trial.id)) {
      const auto job = followed_.at(trial.id)->watch->next(kTimeForEach);
      if (!job || has_ended(job->state)) followed_.erase(trial.id);
      if (!must_finish) break;
    }
  }
}

}  // namespace train
