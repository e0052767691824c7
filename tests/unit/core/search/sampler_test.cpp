#include "core/search/sampler.hpp"

#include <cmath>
#include <functional>
#include <set>

#include "core/base/number.hpp"
#include "unit/support/testing.hpp"

namespace train {
namespace {

using Algorithm = SearchSpec::Algorithm;

SearchSpec search_over(const Strings& parameters, Algorithm algorithm) {
  SearchSpec search{.metric = "m", .minimizes = true, .algorithm = algorithm};
  for (const auto& text : parameters) search.parameters.push_back(parse_parameter(text));
  return search;
}

using Objective = std::function<std::optional<double>(const StringMap&)>;

std::vector<Observation> run_search(const SearchSpec& search, int trials, const Objective& objective,
                                    std::uint64_t seed = 1) {
  std::vector<Observation> observations;
  for (; trials > 0; --trials) {
    const auto point = Sampler(search, seed).suggest(observations, trials);
    if (!point) break;
    observations.push_back({.point = *point, .objective = objective(*point)});
  }
  return observations;
}

double value_of_x(const StringMap& point) { return parse_number(point.at("x")); }

}  // namespace

TEST_CASE("no point is repeated while an untried one is left") {
  auto search = search_over({"x=log:1..5", "k=a,b", "d=0.1,10"},
                            GENERATE(Algorithm::bayesian, Algorithm::random, Algorithm::grid));
  search.parameters[1].children = {parse_parameter("only=1..2")};
  search.parameters[1].children[0].when = {"b"};

  std::set<StringMap> points;
  const auto observations = run_search(search, 40, value_of_x);
  for (const auto& observation : observations) points.insert(observation.point);
  CHECK(observations.size() == 30);
  CHECK(points.size() == 30);
  CHECK(Space(search.parameters).count_points(100) == 30);
}

TEST_CASE("a scale decides where random values are dense") {
  const auto [parameter, low, high] = GENERATE(table<std::string, double, double>(
      {{"x=0.0001..1", 0.4, 0.6}, {"x=log:0.0001..1", 0.003, 0.03}, {"x=reverse-log:0.0001..1", 0.97, 0.998}}));
  std::vector<double> values;
  for (const auto& trial : run_search(search_over({parameter}, Algorithm::random), 200, value_of_x))
    values.push_back(value_of_x(trial.point));
  std::ranges::sort(values);
  CHECK(values.front() >= 0.0001);
  CHECK(values.back() <= 1);
  CHECK(values[100] > low);
  CHECK(values[100] < high);
}

TEST_CASE("a Bayesian search closes in on the best value, beside a region where trials fail") {
  auto search = search_over({"x=log:1e-6..1", "y=-5.0..5"}, Algorithm::bayesian);
  search.minimizes = GENERATE(true, false);
  const auto distance = [](const StringMap& point) {
    return std::hypot(std::log10(value_of_x(point)) + 2, parse_number(point.at("y")) - 1);
  };
  const auto objective = [&](const StringMap& point) {
    return value_of_x(point) > 0.2 ? std::nullopt
                                   : std::optional(std::pow(distance(point), 2) * (search.minimizes ? 1 : -1));
  };
  double nearest_distance = INFINITY;
  for (const auto& trial : run_search(search, 30, objective))
    nearest_distance = std::min(nearest_distance, distance(trial.point));
  CHECK(nearest_distance < 0.2);
}

TEST_CASE("parallel suggestions spread out") {
  const auto search = search_over({"x=0.0..1"}, Algorithm::bayesian);
  auto observations = run_search(search, 5, [](const StringMap& point) { return std::sin(9 * value_of_x(point)); });
  std::vector<double> pending;
  for (int left = 20; left > 17; --left) {
    observations.push_back(
        {.point = Sampler(search, 1).suggest(observations, left).value_or(StringMap()), .is_pending = true});
    pending.push_back(value_of_x(observations.back().point));
  }
  CHECK(std::ranges::max(pending) - std::ranges::min(pending) > 0.02);
}

TEST_CASE("equal or enormous results do not stop a search") {
  const double factor = GENERATE(0.0, 1e300, 1e-300);
  CHECK(run_search(search_over({"x=-1.0..1"}, Algorithm::bayesian), 12, [&](const StringMap& point) {
          return factor * value_of_x(point);
        }).size() == 12);
}

}  // namespace train
