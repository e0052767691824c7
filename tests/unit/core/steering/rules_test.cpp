#include "core/steering/rules.hpp"

#include <cmath>

#include "unit/support/testing.hpp"

namespace train {
namespace {

Curve curve_of(const std::vector<double>& values) {
  Curve curve;
  for (const double value : values) curve.push_back({.step = std::ssize(curve) + 1, .value = value});
  return curve;
}

Metrics metrics_of(const std::vector<double>& values, const MetricOrigin& origin = {}) {
  Metrics metrics;
  for (const auto& report : curve_of(values)) metrics.add(origin, "m", report.step, report.value, {});
  return metrics;
}

// One letter for each trial: Succeeded, Failed, Cancelled or Running.
SearchStatus search_with(SearchSpec spec, const std::string& letters) {
  const std::map<char, State> states{
      {'S', State::succeeded}, {'F', State::failed}, {'C', State::cancelled}, {'R', State::running}};
  SearchStatus search{.spec = std::move(spec)};
  for (const char letter : letters)
    search.trials.push_back({.id = static_cast<int>(search.trials.size()) + 1, .state = states.at(letter)});
  return search;
}

}  // namespace

TEST_CASE("a search ends when its trials have, or when too many have failed") {
  const auto [metric, limit, trials, state] = GENERATE(table<std::string, int, std::string, std::string>({
      {"m", 0, "SSSSSSSR", ""},
      {"m", 0, "SFFFFSCS", "SUCCEEDED"},
      {"m", 0, "FFF", "FAILED"},
      {"m", 0, "RFFF", ""},
      {"m", 0, "SFFFFF", "FAILED"},
      {"m", 6, "FFFFF", ""},
      {"m", 2, "SFRF", "FAILED"},
      {"m", 0, "CCCCCCCC", "FAILED"},
      {"", 0, "FFFFFFF", ""},
      {"", 0, "SSSSSSSF", "FAILED"},
      {"", 2, "SSSSSSSF", "SUCCEEDED"},
  }));
  const auto end = verdict(search_with({.metric = metric, .trials = 8, .max_failed_trials = limit}, trials));
  CHECK((end ? name_of(end->state) : "") == state);
}

TEST_CASE("a trial is stopped if its best is worse than the median of running averages") {
  auto search = search_with({.metric = "m", .minimizes = true}, "SSS");
  for (auto& trial : search.trials) trial.curve_name = "m";
  search.trials[0].curve = curve_of({3, 2, 1, 0});
  search.trials[1].curve = curve_of({6, 5, 4, 0});
  search.trials[2].curve = curve_of({9, 8, 7, 0});
  CHECK(is_below_median(metrics_of({9, 5.1, 6}), search));
  CHECK(is_below_median(metrics_of({NAN, NAN, NAN}), search));
  CHECK_FALSE(is_below_median(metrics_of({9, 4.9, 6}), search));
  CHECK_FALSE(is_below_median(metrics_of({9, 9}), search));
  CHECK_FALSE(is_below_median(metrics_of({9, 9, 9}, {.source = MetricSource::event_file, .folder = "train"}), search));

  // A second epoch, whose steps start again.
  for (auto& trial : search.trials) trial.curve.insert(trial.curve.end(), 9, {.step = 1, .value = 0});
  CHECK_FALSE(is_below_median(metrics_of({9, 4.9, 6}), search));

  search.trials[2].stopped_early = true;
  CHECK_FALSE(is_below_median(metrics_of({9, 9, 9}), search));
}

TEST_CASE("a trial's result is its last report, or its best if that is asked for") {
  Metrics metrics;
  for (const double value : {3, 1, 2}) metrics.add({}, "m", std::nullopt, value, {});
  const bool takes_best = GENERATE(false, true);
  Trial trial{.state = State::succeeded};
  take_result(trial, {.metric = "m", .minimizes = true, .takes_best_report = takes_best}, metrics);
  CHECK(trial.result == (takes_best ? Report{.step = 2, .value = 1} : Report{.step = 3, .value = 2}));
}

TEST_CASE("the notes of version 1 can be read") {
  const auto search =
      read_definition(R"({"version":1,"name":"s","createTime":"2026-01-02T03:04:05Z","digest":"v1-0",)"
                      R"("search":{"params":["x=1..3"],"minimize":"m","trials":2},"earlier":[[{"x":"1"},0.5]]})",
                      "s");
  CHECK(search.spec.trials == 2);
  CHECK(search.earlier.at(0).objective == 0.5);

  const auto trial = read_trial(
      R"({"trial":2,"state":"SUCCEEDED","parameters":{"x":"3"},"result":[9,0.25,null],"curve":[[9,0.25,null]]})");
  CHECK(trial.value_or(Trial()).result == Report{.step = 9, .value = 0.25});
  CHECK(read_trial(write_trial(trial.value_or(Trial()))).value_or(Trial()).curve == Curve{{.step = 9, .value = 0.25}});
  CHECK(refusal([] { read_definition(R"({"version":2})", "s"); }) ==
        "search s was submitted by a newer train | upgrade train");
}

}  // namespace train
