#include "core/steering/steerer.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "core/steering/rules.hpp"
#include "core/submit/job_metrics.hpp"

namespace train {
namespace {

constexpr Seconds kPauseAfterRefusal{30};

int batch_size_for(const SearchSpec& search, const Job& job) {
  // A model's next point depends on the last, which may turn out to be another process's.
  if (search.chosen_algorithm() == SearchSpec::Algorithm::bayesian) return 1;
  // Each plan may hold the code, and stays in memory until all have been sent.
  constexpr std::uint64_t kMostJobs = 100;
  constexpr std::uint64_t kMostBytes = 16 * kMiB;
  return static_cast<int>(std::clamp<std::uint64_t>(kMostBytes / (job.archive ? job.archive->size : 1), 1, kMostJobs));
}

std::vector<Observation> observations_of(const Search& search) {
  auto observations = search.definition().earlier;
  for (const auto& trial : search.trials().trials) {
    observations.push_back({.point = trial.parameters,
                            .is_pending = !has_ended(trial.state),
                            .objective = trial.result ? std::optional(trial.result->value) : std::nullopt});
  }
  return observations;
}

}  // namespace

void Steerer::step(Search& search) {
  if (search.is_over()) return;
  beat(search);
  finish_others_submits(search);
  if (search.definition().spec.stops_early) stop_poor_trials(search);
  start_trials(search);
}

void Steerer::beat(Search& search) {
  if (!next_heartbeat_.passed()) return;
  auto& clock = session_.context().clock;
  write_heartbeat(search.notes(), kind_, getpid(), clock.now());
  next_heartbeat_ = Deadline(clock, kHeartbeatInterval);
}

// A process that was killed during a submit may have left a job that waits for its other parts.
void Steerer::finish_others_submits(const Search& search) {
  for (const auto& [id, job] : search.running()) {
    if (!is_waiting(job.state) || complete_jobs_.contains(job.instance)) continue;
    auto planned = planner_.plan(session_, search.definition().job.identity.digest, id,
                                 job.record["trial"]["parameters"].text_map());
    planner_.stage_once(planned.plan, session_.context());
    session_.own_service().complete(job, planned.job, planned.plan);
    complete_jobs_.insert(job.instance);
  }
}

void Steerer::stop_poor_trials(Search& search) {
  if (!next_look_at_curves_.passed() || search.trials().count(State::succeeded) == 0) return;
  auto& context = session_.context();
  const auto start = context.clock.steady_now();

  const auto running = search.running();
  for (const auto& [id, job] : running) {
    if (job.state != State::running) continue;
    const auto metrics = read_logged_metrics(session_.own_service(), job, {}, context);
    if (is_below_median(metrics, search.trials())) search.stop_early(id, metrics);
  }

  // Each look reads whole logs, so they take a fixed share of the time however long those grow.
  constexpr int kTimesAsLong = 50;
  next_look_at_curves_ =
      Deadline(context.clock, std::chrono::ceil<Milliseconds>(context.clock.steady_now() - start) * kTimesAsLong);
}

void Steerer::start_trials(Search& search) {
  const auto& spec = search.definition().spec;
  const int batch_size = batch_size_for(spec, planner_.search_job());
  while (next_start_.passed() && !search.is_over()) {
    const auto ids = search.next_ids(std::min(batch_size, spec.parallel - static_cast<int>(search.running().size())));
    if (ids.empty()) return;
    try {
      start_batch(search, ids);
    } catch (const Error& error) {
      // A quota may have room again when a trial has ended.
      if (error.kind() != ErrorKind::rejected || search.running().empty()) throw;
      session_.context().reporter.warn(fmt::format("cannot start another trial for now: {}", error.what()));
      next_start_ = Deadline(session_.context().clock, kPauseAfterRefusal);
    }
    search.check_still_wanted();
  }
}

void Steerer::start_batch(Search& search, const std::vector<int>& ids) {
  const auto& definition = search.definition();
  const Sampler sampler(definition.spec, static_cast<std::uint64_t>(definition.spec.seed.value_or(0)));
  auto observations = observations_of(search);

  std::vector<PlannedJob> batch;
  for (const int id : ids) {
    const auto started = static_cast<int>(observations.size() - definition.earlier.size());
    auto point = sampler.suggest(observations, definition.spec.trials - started);
    if (!point) throw Error(ErrorKind::bug, "the search has more trials than points");
    batch.push_back(planner_.plan(session_, definition.job.identity.digest, id, *point));
    planner_.stage_once(batch.back().plan, session_.context());
    observations.push_back({.point = std::move(*point), .is_pending = true});
  }

  std::vector<int> taken;
  session_.own_service().create_all(batch, [&](std::size_t index, std::optional<JobStatus> job) {
    if (job) {
      complete_jobs_.insert(job->instance);
      search.add_running(ids[index], std::move(*job), batch[index].job.record["trial"]["parameters"].text_map());
    } else {
      taken.push_back(ids[index]);
    }
  });
  for (const int id : taken) {
    if (!search.look_for(id)) next_start_ = Deadline(session_.context().clock, Seconds(1));
  }
}

}  // namespace train
