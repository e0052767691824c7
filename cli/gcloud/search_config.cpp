#include "cli/gcloud/search_config.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/number.hpp"
#include "core/spec/search_file.hpp"

namespace train::cli {
namespace {

using ParameterType = Parameter::Type;

void read_scale_type(const Fields& fields, Parameter& parameter) {
  const auto field = fields["scaleType"];
  if (!field) return;
  // In the order of Parameter::Scale, and then one more name for the first.
  static const Strings kNames{"NONE", "UNIT_LINEAR_SCALE", "UNIT_LOG_SCALE", "UNIT_REVERSE_LOG_SCALE",
                              "SCALE_TYPE_UNSPECIFIED"};
  parameter.scale = static_cast<Parameter::Scale>(field->choice_index(kNames) % scale_names().size());
}

void read_bounds(const Fields& fields, Parameter& parameter) {
  parameter.min = fields.required("minValue").parsed(parse_number);
  parameter.max = fields.required("maxValue").parsed(parse_number);
}

// A whole number has no fraction, so that a trainer can parse it as an integer.
Strings read_values(const Field& list, ParameterType type) {
  Strings values;
  for (const auto& item : list.items()) {
    values.push_back(type == ParameterType::categorical ? item.text() : format_number(item.parsed(parse_number)));
  }
  return values;
}

bool read_goal_is_minimum(const Fields& fields) {
  const auto goal = fields["goal"];
  return goal && goal->choice({"MAXIMIZE", "MINIMIZE", "GOAL_TYPE_UNSPECIFIED"}) == "MINIMIZE";
}

SearchSpec::Algorithm read_algorithm(const Fields& fields) {
  const auto field = fields["algorithm"];
  if (!field) return SearchSpec::Algorithm::unset;
  const auto name =
      field->choice({"ALGORITHM_UNSPECIFIED", "GRID_SEARCH", "RANDOM_SEARCH", "POPULATION_BASED_TRAINING"});
  if (name == "POPULATION_BASED_TRAINING")
    throw field->error("train has no population-based training", "remove this key for a Bayesian search");
  if (name == "ALGORITHM_UNSPECIFIED") return SearchSpec::Algorithm::unset;
  return name == "GRID_SEARCH" ? SearchSpec::Algorithm::grid : SearchSpec::Algorithm::random;
}

// On both services, a search that does not say has one trial.
SearchSpec search_with_counts(const Fields& fields, const char* trials_key, const char* parallel_key,
                              const char* failed_key) {
  const auto count = [&](const char* key) {
    const auto field = fields[key];
    return field ? field->integer(0, kMaxTrials) : 0;
  };
  return {.trials = std::max(1, count(trials_key)),
          .parallel = std::max(1, count(parallel_key)),
          .max_failed_trials = count(failed_key),
          .uses_hypertune = true};
}

void report_unused_keys(const Fields& fields, std::string_view reason, Notices& notices) {
  for (const auto& field : fields.unread()) {
    if (!field.value().empty()) notices.ignored(fmt::format("{} is ignored: {}", field.location(), reason));
  }
}

Parameter read_param(const Field& map, Notices& notices) {
  const Fields fields(
      map, {"parameterName", "type", "minValue", "maxValue", "discreteValues", "categoricalValues", "scaleType"});
  Parameter parameter{.name = fields.required("parameterName").text(),
                      .type = static_cast<ParameterType>(
                          fields.required("type").choice_index({"DOUBLE", "INTEGER", "DISCRETE", "CATEGORICAL"}))};
  if (parameter.is_range()) {
    read_bounds(fields, parameter);
  } else {
    const auto* key = parameter.type == ParameterType::discrete ? "discreteValues" : "categoricalValues";
    parameter.values = read_values(fields.required(key), parameter.type);
  }
  if (parameter.type != ParameterType::categorical) read_scale_type(fields, parameter);
  report_unused_keys(fields, "a parameter of this type has no use for it", notices);
  return checked_parameter(std::move(parameter), map);
}

Parameter read_parameter_spec(const Field& map, Notices& notices);

Parameter read_conditional_spec(const Field& map, ParameterType parent_type, Notices& notices) {
  // In the order of Parameter::Type.
  static const Strings kConditions{"", "parentIntValues", "parentDiscreteValues", "parentCategoricalValues"};
  if (parent_type == ParameterType::real) throw map.error("no parameter can depend on a continuous one");
  const auto& condition = kConditions.at(static_cast<std::size_t>(parent_type));
  const Fields fields(map, Strings{"parameterSpec", condition});
  auto child = read_parameter_spec(fields.required("parameterSpec"), notices);
  child.when = read_values(Fields(fields.required(condition), {"values"}).required("values"), parent_type);
  return child;
}

Parameter read_parameter_spec(const Field& map, Notices& notices) {
  // In the order of Parameter::Type.
  static const Strings kValueSpecs{"doubleValueSpec", "integerValueSpec", "discreteValueSpec", "categoricalValueSpec"};
  auto keys = kValueSpecs;
  append(keys, {"parameterId", "scaleType", "conditionalParameterSpecs"});
  const Fields fields(map, keys);
  const auto is_given = [&](const std::string& key) { return fields[key].has_value(); };
  if (std::ranges::count_if(kValueSpecs, is_given) != 1)
    throw map.error("a parameter needs exactly one of " + join(kValueSpecs, ", "));

  const auto key = std::ranges::find_if(kValueSpecs, is_given);
  Parameter parameter{.name = fields.required("parameterId").text(),
                      .type = static_cast<ParameterType>(key - kValueSpecs.begin())};
  const Fields values(fields.required(*key), parameter.is_range() ? Strings{"minValue", "maxValue", "defaultValue"}
                                                                  : Strings{"values", "defaultValue"});
  if (parameter.is_range()) {
    read_bounds(values, parameter);
  } else {
    parameter.values = read_values(values.required("values"), parameter.type);
  }
  report_unused_keys(values, "a tuning job does not use it either", notices);

  if (parameter.type != ParameterType::categorical) read_scale_type(fields, parameter);
  if (const auto children = fields["conditionalParameterSpecs"]) {
    for (const auto& child : children->items())
      parameter.children.push_back(read_conditional_spec(child, parameter.type, notices));
  }
  report_unused_keys(fields, "categories have no scale", notices);
  return checked_parameter(std::move(parameter), map);
}

void read_stopping_rule(const Fields& study, SearchSpec& search, Notices& notices) {
  for (const std::string key :
       {"medianAutomatedStoppingSpec", "decayCurveStoppingSpec", "convexAutomatedStoppingSpec"}) {
    const auto rule = study[key];
    if (!rule) continue;
    search.stops_early = true;
    const auto& settings = rule->value();
    const bool goes_by_time = settings["useElapsedDuration"].is_true() || settings["use_elapsed_duration"].is_true();
    if (key.starts_with("median") && !goes_by_time) continue;
    notices.ignored(fmt::format("{}: poor trials are stopped by the median rule, at equal steps", rule->location()));
  }
}

}  // namespace

SearchSpec read_hyperparameters(const Field& map, Notices& notices) {
  const Fields fields(map, {"goal", "hyperparameterMetricTag", "maxTrials", "maxParallelTrials", "maxFailedTrials",
                            "algorithm", "enableTrialEarlyStopping", "resumePreviousJobId", "params"});
  auto search = search_with_counts(fields, "maxTrials", "maxParallelTrials", "maxFailedTrials");
  fields.read("hyperparameterMetricTag", search.metric);
  if (search.metric.empty()) search.metric = "training/hptuning/metric";
  search.minimizes = read_goal_is_minimum(fields);
  search.algorithm = read_algorithm(fields);
  fields.read("enableTrialEarlyStopping", search.stops_early);
  fields.read("resumePreviousJobId", search.resumes);
  for (const auto& item : fields.required("params").items()) search.parameters.push_back(read_param(item, notices));
  return search;
}

SearchSpec read_tuning_job(const Fields& job, Notices& notices) {
  auto search = search_with_counts(job, "maxTrialCount", "parallelTrialCount", "maxFailedTrialCount");
  const Fields study(
      job.required("studySpec"),
      {"metrics", "parameters", "algorithm", "measurementSelectionType", "medianAutomatedStoppingSpec",
       "decayCurveStoppingSpec", "convexAutomatedStoppingSpec", "studyStoppingConfig", "observationNoise"});
  const auto metrics = study.required("metrics").items();
  if (metrics.size() != 1) throw study.required("metrics").error("a search has exactly one metric");
  const Fields metric(metrics.front(), {"metricId", "goal", "safetyConfig"});
  search.metric = metric.required("metricId").text();
  search.minimizes = read_goal_is_minimum(metric);

  search.algorithm = read_algorithm(study);
  if (const auto field = study["measurementSelectionType"]) {
    search.takes_best_report = field->choice({"LAST_MEASUREMENT", "BEST_MEASUREMENT",
                                              "MEASUREMENT_SELECTION_TYPE_UNSPECIFIED"}) == "BEST_MEASUREMENT";
  }
  read_stopping_rule(study, search, notices);
  for (const auto& item : study.required("parameters").items())
    search.parameters.push_back(read_parameter_spec(item, notices));
  for (const auto* fields : {&metric, &study}) report_unused_keys(*fields, "train has nothing like it", notices);
  return search;
}

}  // namespace train::cli
