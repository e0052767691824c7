#include "core/steering/rules.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

#include "core/base/digest.hpp"
#include "core/base/error.hpp"
#include "core/base/number.hpp"
#include "core/base/redaction.hpp"

namespace train {
namespace {

constexpr int kUsualTrials = 20;
constexpr int kUsualParallelSweep = 100;
constexpr std::size_t kMaxKeptReports = 200;
// Early stopping waits for this many finished trials, and for this many reports of the one that it judges.
constexpr std::size_t kLeastForMedian = 3;
// If all trials up to this one fail, the job itself is probably at fault.
constexpr int kFirstTrials = 3;

int count_untried_points(const SearchSpec& search, const std::vector<Observation>& earlier) {
  const Space space(search.parameters);
  std::set<Position> tried;
  for (const auto& observation : earlier) {
    if (const auto position = space.position_of(observation.point)) tried.insert(*position);
  }
  const auto tried_count = static_cast<int>(tried.size());
  return space.count_points(kMaxTrials + 1 + tried_count) - tried_count;
}

// A NaN is never the best.
const Report& best_report(const Curve& curve, const SearchSpec& search) {
  return *std::ranges::min_element(curve, [&](const Report& a, const Report& b) {
    return search.is_better(a.value, b.value) || (std::isnan(b.value) && !std::isnan(a.value));
  });
}

std::string describe_missing_metric(const SearchSpec& search, const Metrics& metrics) {
  constexpr std::size_t kMaxNamed = 12;
  const auto names = metrics.names();
  if (const auto meanings = metrics.meanings(search.metric); !meanings.empty()) {
    return redact(fmt::format("{} may mean {}; give one of these names", search.metric, join(meanings, " or ")));
  }
  if (names.empty()) {
    return fmt::format("it reported no {0}, and no other metric; print {0}=VALUE, use hypertune, or give --metrics-dir",
                       search.metric);
  }
  const auto meant = nearest(search.metric, names);
  return redact(fmt::format("it reported no {}, only {}{}", search.metric, join_first(names, kMaxNamed),
                            meant ? fmt::format("; did you mean {}?", *meant) : ""));
}

// Where steps start again, as with each epoch, only the first round counts.
std::optional<double> average_up_to(const Curve& curve, std::int64_t step) {
  double sum = 0;
  int count = 0;
  const auto first_round_end = std::ranges::is_sorted_until(curve, {}, &Report::step);
  for (const auto& report : std::ranges::subrange(curve.begin(), first_round_end)) {
    if (report.step > step || !std::isfinite(report.value)) continue;
    sum += report.value;
    ++count;
  }
  return count > 0 ? std::optional(sum / count) : std::nullopt;
}

SearchEnd failure(const SearchStatus& search, const std::string& summary, std::string advice = {}) {
  const auto first =
      std::ranges::find_if(search.trials, [](const Trial& trial) { return trial.state == State::failed; });
  const auto cause = first == search.trials.end() ? "" : fmt::format("; trial {}: {}", first->id, first->reason);
  return {.state = State::failed, .reason = summary + cause, .advice = std::move(advice)};
}

std::optional<SearchEnd> too_many_failures(const SearchStatus& search) {
  const auto& spec = search.spec;
  const int failed = search.count(State::failed);
  const auto summary = count_of(static_cast<std::size_t>(failed), "trial") + " failed";
  if (spec.max_failed_trials > 0) {
    if (failed < spec.max_failed_trials) return std::nullopt;
    return failure(search, summary + ", which is the limit");
  }

  // A sweep tries every combination, whatever becomes of the others.
  if (spec.metric.empty() || failed == spec.trials) return std::nullopt;
  const auto is_early_failure = [](const Trial& trial) {
    return trial.id <= kFirstTrials && trial.state == State::failed;
  };
  const bool never_worked =
      search.count(State::succeeded) == 0 && std::ranges::count_if(search.trials, is_early_failure) == kFirstTrials;
  if (!never_worked && failed * 2 <= spec.trials) return std::nullopt;
  return failure(search, summary, "--max-failed-trials N lets a search go on through more failures");
}

}  // namespace

SearchSpec with_defaults(SearchSpec search, const std::string& name, const std::vector<Observation>& earlier,
                         bool runs_on_this_machine) {
  const int points = count_untried_points(search, earlier);
  if (points == 0) throw usage_error(fmt::format("search {} has tried every combination already", search.resumes));
  if (search.trials == 0)
    search.trials = search.chosen_algorithm() == SearchSpec::Algorithm::grid ? points : kUsualTrials;
  search.trials = std::min(search.trials, points);
  if (search.trials > kMaxTrials) {
    throw usage_error(fmt::format("there are more combinations than the limit of {} trials", kMaxTrials),
                      "give --trials N, and --algorithm random to spread them out");
  }

  // A cluster queues what it has no room for, and the trials of a sweep learn nothing from each other.
  const bool starts_all = search.metric.empty() && !runs_on_this_machine;
  if (search.parallel == 0) search.parallel = starts_all ? kUsualParallelSweep : 1;
  search.parallel = std::min(search.parallel, search.trials);

  constexpr std::size_t kSeedDigits = 7;
  if (!search.seed) search.seed = std::stoi(sha256_hex(name).substr(0, kSeedDigits), nullptr, 16);
  return search;
}

void take_result(Trial& trial, const SearchSpec& search, const Metrics& metrics) {
  const auto names = metrics.meanings(search.metric);
  trial.curve_name = names.size() == 1 ? names.front() : "";
  const auto curve = names.size() == 1 ? metrics.curve(trial.curve_name) : Curve();
  trial.curve = thinned(curve, kMaxKeptReports);
  if (trial.state != State::succeeded) return;

  if (curve.empty()) {
    trial.reason = describe_missing_metric(search, metrics);
  } else {
    const auto& report = search.takes_best_report ? best_report(curve, search) : curve.back();
    if (std::isfinite(report.value)) trial.result = report;
    if (!trial.result) trial.reason = fmt::format("its {} was {} at step {}", search.metric, report.value, report.step);
  }
  if (!trial.result) trial.state = State::failed;
}

bool is_below_median(const Metrics& metrics, const SearchStatus& search) {
  const auto names = metrics.meanings(search.spec.metric);
  const auto curve = names.size() == 1 ? metrics.curve(names.front()) : Curve();
  if (curve.size() < kLeastForMedian) return false;

  const auto step = std::ranges::max(curve, {}, &Report::step).step;
  std::vector<double> averages;
  for (const auto& trial : search.trials) {
    // A trial that has not been evaluated yet has only its training curve under that tag.
    if (trial.state != State::succeeded || trial.stopped_early || trial.curve_name != names.front()) continue;
    if (const auto average = average_up_to(trial.curve, step)) averages.push_back(*average);
  }
  if (averages.size() < kLeastForMedian) return false;

  std::ranges::sort(averages);
  const double median = (averages[averages.size() / 2] + averages[(averages.size() - 1) / 2]) / 2;
  const double best = best_report(curve, search.spec).value;
  return std::isnan(best) || search.spec.is_better(median, best);
}

std::optional<SearchEnd> verdict(const SearchStatus& search) {
  if (auto end = too_many_failures(search)) return end;
  const auto& spec = search.spec;
  const auto ended = std::ranges::count_if(search.trials, has_ended, &Trial::state);
  if (ended < spec.trials) return std::nullopt;

  const int succeeded = search.count(State::succeeded);
  const bool needs_all = spec.metric.empty() && spec.max_failed_trials == 0;
  if (succeeded == 0 || (needs_all && succeeded < spec.trials)) return failure(search, search.progress());
  const auto* best = search.best();
  if (!best || !best->result) return SearchEnd{.reason = search.progress()};
  return SearchEnd{.reason = fmt::format("the best {} is {}, of trial {}", spec.metric,
                                         format_rounded(best->result->value), best->id)};
}

}  // namespace train
