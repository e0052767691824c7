#include "core/submit/follow_many.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <map>
#include <utility>

#include "core/os/time_limit.hpp"
#include "core/submit/overdue.hpp"
#include "core/submit/timers.hpp"

namespace train {
namespace {

constexpr Milliseconds kFirstPollInterval{200};
constexpr Milliseconds kLongestPollInterval{2000};
// Above this, one listing costs the service less than a request for each job.
constexpr std::size_t kMaxJobsAskedSingly = 5;
// A listing does not tell whether a job is stuck.
constexpr Seconds kTimeBetweenCloserLooks{15};

Strings names_of_jobs_in(const std::vector<JobStatus>& jobs, State state) {
  Strings names;
  for (const auto& job : jobs) {
    if (job.state == state) names.push_back(job.name);
  }
  return names;
}

Strings names_of_unfinished(const std::vector<JobStatus>& jobs) {
  Strings names;
  for (const auto& job : jobs) {
    if (!has_ended(job.state)) names.push_back(job.name);
  }
  return names;
}

// One job of many, under the limits on its start.
class AwaitedJob {
 public:
  AwaitedJob(JobService& service, JobStatus& job, const FollowOptions& options, Context& context)
      : service_(service),
        job_(job),
        options_(options),
        context_(context),
        stuck_timer_(context.clock, options.stuck_timeout),
        queue_timer_(context.clock, options.queue_timeout) {
    note_status();
  }

  [[nodiscard]] const JobStatus& status() const { return job_; }

  // `listed_state` is nothing for a job that a listing has left out.
  [[nodiscard]] bool needs_closer_look(std::optional<State> listed_state) const {
    return listed_state != job_.state || (is_waiting(job_.state) && next_closer_look_.passed());
  }

  void update() {
    auto current = service_.status(job_.name);
    if (current && current->instance == job_.instance) {
      job_ = std::move(*current);
    } else {
      job_.state = State::cancelled;
      job_.reason = "it was deleted";
    }

    // Not every service can store the reason for which a job was stopped.
    if (job_.state == State::cancelled && !stop_reason_.empty()) {
      job_.state = State::failed;
      job_.reason = stop_reason_;
    }
    note_status();
  }

  void stop_if_overdue() {
    if (!is_waiting(job_.state) || !stop_reason_.empty() || !options_.can_cancel) return;
    const bool queued_too_long = !has_started_ && queue_timer_.expired();
    if (!queued_too_long && !stuck_timer_.expired()) return;
    stop_reason_ = stop_job_that_cannot_start(service_, job_, context_.reporter);
  }

 private:
  void note_status() {
    if (job_.state == State::running || job_.start_time) has_started_ = true;
    stuck_timer_.update(job_);
    next_closer_look_ = Deadline(context_.clock, kTimeBetweenCloserLooks);

    if (reported_state_ == job_.state) return;
    reported_state_ = job_.state;
    const auto reason = job_.reason.empty() ? "" : ": " + job_.reason;
    context_.reporter.note(fmt::format("job {} is {}{}", job_.name, name_of(job_.state), reason));
  }

  JobService& service_;
  JobStatus& job_;
  const FollowOptions& options_;
  Context& context_;

  StuckTimer stuck_timer_;
  Countdown queue_timer_;
  Deadline next_closer_look_;
  std::optional<State> reported_state_;
  bool has_started_ = false;
  // Empty unless we have stopped the job.
  std::string stop_reason_;
};

void update_unfinished(JobService& service, std::deque<AwaitedJob>& jobs) {
  const auto is_unfinished = [](const AwaitedJob& job) { return !has_ended(job.status().state); };
  std::map<std::string, State> listed_states;
  if (std::cmp_greater(std::ranges::count_if(jobs, is_unfinished), kMaxJobsAskedSingly)) {
    for (const auto& job : service.list()) listed_states.emplace(job.instance, job.state);
  }

  for (auto& job : jobs) {
    if (!is_unfinished(job)) continue;
    const auto listed = listed_states.find(job.status().instance);
    const auto listed_state = listed == listed_states.end() ? std::nullopt : std::optional(listed->second);
    if (job.needs_closer_look(listed_state)) job.update();
    job.stop_if_overdue();
  }
}

void poll_until_all_have_ended(JobService& service, std::vector<JobStatus>& jobs, const FollowOptions& options,
                               Context& context) {
  std::deque<AwaitedJob> awaited;
  for (auto& job : jobs) awaited.emplace_back(service, job, options, context);

  OutageTimer outage(context.clock);
  auto interval = kFirstPollInterval;
  while (!names_of_unfinished(jobs).empty()) {
    context.clock.sleep(interval);
    throw_if_out_of_time();
    interval = std::min(interval * 3 / 2, kLongestPollInterval);
    try {
      update_unfinished(service, awaited);
      outage.stop();
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::unavailable || outage.expired()) throw;
      outage.start_with_warning(error, context.reporter);
    }
  }
}

}  // namespace

void follow_many(JobService& service, std::vector<JobStatus>& jobs, const FollowOptions& options, Context& context) {
  try {
    const TimeLimit limit(context.clock, time_for(options.timeout));
    poll_until_all_have_ended(service, jobs, options, context);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::timed_out) throw;
    const auto unfinished = names_of_unfinished(jobs);
    if (unfinished.empty()) return;
    throw Error(ErrorKind::timed_out, fmt::format("--timeout expired before {} had ended", join_first(unfinished)));
  }
}

void require_all_succeeded(const std::vector<JobStatus>& jobs) {
  const auto throw_if_any = [&](State state, ErrorKind kind, std::string_view outcome) {
    const auto names = names_of_jobs_in(jobs, state);
    if (names.empty()) return;
    throw Error(kind,
                fmt::format("{} of {} {}: {}", names.size(), count_of(jobs.size(), "job"), outcome, join_first(names)));
  };
  throw_if_any(State::failed, ErrorKind::job_failed, "failed");
  throw_if_any(State::cancelled, ErrorKind::job_cancelled, "ended as CANCELLED");
}

}  // namespace train
