#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/document/value.hpp"

// What makes a job a search: many trials of it, each with other values for some parameters.
namespace train {

constexpr int kMaxTrials = 10'000;
constexpr std::string_view kUsualParameterFormat = "--{name} {value}";

// What a trial is told, under the names that AI Platform and the hypertune library use.
constexpr const char* kTrialIdVariable = "CLOUD_ML_TRIAL_ID";
constexpr const char* kMetricTagVariable = "CLOUD_ML_HP_METRIC_TAG";
constexpr const char* kMetricFileVariable = "CLOUD_ML_HP_METRIC_FILE";

struct Parameter {
  enum class Type : std::uint8_t { real, integer, discrete, categorical };
  // `none` is linear, except that discrete values are then evenly spaced. `reverse_log` is densest near the top.
  enum class Scale : std::uint8_t { none, linear, log, reverse_log };

  std::string name;
  Type type = Type::real;
  Scale scale = Scale::none;
  // Of a range. Both are included.
  double min = 0;
  double max = 0;
  // Of a list, as a trial is given them. Discrete ones are numbers.
  Strings values;
  // These apply only when this parameter has one of the values in their `when`.
  std::vector<Parameter> children;
  Strings when;

  [[nodiscard]] bool is_range() const { return type == Type::real || type == Type::integer; }
};

struct SearchSpec {
  // `unset` is Bayesian with a metric, and a grid without.
  enum class Algorithm : std::uint8_t { unset, bayesian, random, grid };

  std::vector<Parameter> parameters;
  // Empty for a plain sweep.
  std::string metric;
  bool minimizes = false;
  // Whether a trial's result is its best report, rather than its last.
  bool takes_best_report = false;
  Algorithm algorithm = Algorithm::unset;
  // Each of these three is zero for its default.
  int trials = 0;
  int parallel = 0;
  int max_failed_trials = 0;
  std::optional<int> seed;
  bool stops_early = false;
  // Empty for kUsualParameterFormat.
  std::string parameter_format;
  // An earlier search, whose results this one starts from.
  std::string resumes;
  // Whether the trainer is known to write the hypertune file, which is all that a service's own search reads.
  bool uses_hypertune = false;

  [[nodiscard]] Algorithm chosen_algorithm() const;
  [[nodiscard]] bool is_better(double value, double other) const { return minimizes ? value < other : value > other; }
};

// In each list, a name's position is its enum's value.
const Strings& parameter_type_names();
const Strings& scale_names();
const Strings& algorithm_names();
SearchSpec::Algorithm parse_algorithm(std::string_view name);

// "lr=log:1e-5..1e-1", "layers=1..8" or "opt=adam,sgd".
Parameter parse_parameter(const std::string& text);

// Each parameter is followed by its children.
std::vector<const Parameter*> all_parameters(const std::vector<Parameter>& parameters);

// These throw for what could not be searched. The first leaves the children alone, but for their conditions.
void check_parameter(const Parameter& parameter);
void check_search(const SearchSpec& search);

}  // namespace train
