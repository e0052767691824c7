#include "core/steering/search_watch.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/number.hpp"
#include "core/steering/trial_logs.hpp"

namespace train {
namespace {

constexpr Milliseconds kShortestSearchPoll{50};

std::string describe_end(const SearchStatus& search, const Trial& trial, bool is_best) {
  const auto start =
      fmt::format("trial {} of {} ({})", trial.id, search.spec.trials, search.describe_parameters(trial));
  if (trial.state == State::failed) return fmt::format("{} failed: {}", start, trial.reason);
  if (!trial.result)
    return fmt::format("{} {}", start, trial.state == State::succeeded ? "succeeded" : "was cancelled");
  return fmt::format("{}: {} is {}{}{}", start, search.spec.metric, format_rounded(trial.result->value),
                     trial.stopped_early ? "; stopped early" : "", is_best ? ", the best so far" : "");
}

class SearchWatch : public JobWatch {
 public:
  SearchWatch(std::shared_ptr<Search> search, Session& session, Steerer* steerer, const LogQuery& query, LogSink* sink)
      : search_(std::move(search)),
        context_(session.context()),
        steerer_(steerer),
        sink_(sink),
        logs_(session.own_service(), context_, search_->name(), query),
        longest_interval_(session.info().search_poll_interval),
        status_(search_->status()) {
    for (const auto& trial : status_.search->trials) {
      if (has_ended(trial.state)) reported_.insert(trial.id);
    }
  }

  std::optional<JobStatus> next(Milliseconds timeout) override {
    context_.clock.sleep(std::min(timeout, next_poll_.left()));
    const bool is_due = next_poll_.passed();
    if (is_due && !poll()) return std::nullopt;
    if (sink_) logs_.follow(*status_.search, *sink_);
    if (!is_due) return status_;

    // Soon after a trial's end, since the next may be as short. Then each interval is half as long again.
    interval_ = report_ended_trials() ? kShortestSearchPoll : std::min(longest_interval_, interval_ * 3 / 2);
    next_poll_ = Deadline(context_.clock, interval_);
    return status_;
  }

 private:
  bool poll() {
    if (!search_->refresh()) return false;
    if (steerer_) steerer_->step(*search_);
    // Whoever ended the search may have been killed before it had stopped them all.
    const auto is_left_running = [](const auto& entry) { return is_active(entry.second.state); };
    if (search_->is_over() && std::ranges::any_of(search_->running(), is_left_running)) search_->end({});

    status_ = search_->status();
    if (!steerer_) note_lack_of_steering(*search_, status_, context_.clock.now());
    return true;
  }

  bool report_ended_trials() {
    const auto& search = *status_.search;
    const auto* best = search.best();
    const auto reported_before = reported_.size();
    for (const auto& trial : search.trials) {
      if (!has_ended(trial.state) || !reported_.insert(trial.id).second || trial.state == State::cancelled) continue;
      if (sink_) sink_->flush();
      const auto message = describe_end(search, trial, &trial == best);
      if (trial.state == State::failed) {
        context_.reporter.warn(message);
      } else {
        context_.reporter.note(message);
      }
    }
    return reported_.size() > reported_before;
  }

  std::shared_ptr<Search> search_;
  Context& context_;
  Steerer* steerer_;
  LogSink* sink_;
  TrialLogs logs_;
  Milliseconds longest_interval_;
  JobStatus status_;
  std::set<int> reported_;
  Milliseconds interval_ = kShortestSearchPoll;
  Deadline next_poll_;
};

}  // namespace

std::unique_ptr<JobWatch> watch_search(std::shared_ptr<Search> search, Session& session, Steerer* steerer,
                                       const LogQuery& query, LogSink* sink) {
  return std::make_unique<SearchWatch>(std::move(search), session, steerer, query, sink);
}

void note_lack_of_steering(Search& search, JobStatus& status, Time now) {
  if (search.is_over()) return;
  const auto steering = read_heartbeats(search.notes(), now);
  if (steering.is_alive) return;
  const auto cause = steering.last_error.empty() ? "" : ", after this error: " + steering.last_error;
  status.reason = fmt::format("nobody is steering it, so no more trials start{}{}{}", cause,
                              status.reason.empty() ? "" : "; ", status.reason);
  status.advice = fmt::format("`train wait {}` carries on, from any machine", shell_quote(status.name));
}

}  // namespace train
