#include "backends/vertex/tuning.hpp"

#include <algorithm>

#include "core/backend/record.hpp"
#include "core/base/number.hpp"
#include "core/spec/search_file.hpp"
#include "core/steering/rules.hpp"

namespace train::vertex {
namespace {

using Type = Parameter::Type;

// Google's APIs write an int64 as a string.
Value typed_value(Type type, const std::string& text) {
  if (type == Type::categorical) return text;
  const double number = parse_number(text);
  return type == Type::integer ? Value(format_number(number)) : number_value(number);
}

Value typed_values(Type type, const Strings& texts) {
  List values;
  for (const auto& text : texts) values.push_back(typed_value(type, text));
  return Map{{"values", std::move(values)}};
}

Value parameter_spec(const Parameter& parameter) {
  // By Parameter::Type and Parameter::Scale.
  static const Strings kValueSpecs{"doubleValueSpec", "integerValueSpec", "discreteValueSpec", "categoricalValueSpec"};
  static const Strings kConditions{"", "parentIntValues", "parentDiscreteValues", "parentCategoricalValues"};
  static const Strings kScales{"", "UNIT_LINEAR_SCALE", "UNIT_LOG_SCALE", "UNIT_REVERSE_LOG_SCALE"};
  const auto type = parameter.type;

  Value spec = Map{{"parameterId", parameter.name}};
  auto values = parameter.values;
  if (type == Type::discrete) std::ranges::sort(values, {}, parse_number);
  spec.set(kValueSpecs.at(static_cast<std::size_t>(type)),
           parameter.is_range() ? Map{{"minValue", typed_value(type, format_number(parameter.min))},
                                      {"maxValue", typed_value(type, format_number(parameter.max))}}
                                : typed_values(type, values));
  if (type != Type::categorical)
    spec.set_unless_empty("scaleType", kScales.at(static_cast<std::size_t>(parameter.scale)));
  for (const auto& child : parameter.children) {
    spec.slot("conditionalParameterSpecs")
        .push(Map{{"parameterSpec", parameter_spec(child)},
                  {kConditions.at(static_cast<std::size_t>(type)), typed_values(type, child.when)}});
  }
  return spec;
}

Value study_spec(const SearchSpec& search) {
  Value study;
  study.slot("metrics").push(Map{{"metricId", search.metric}, {"goal", search.minimizes ? "MINIMIZE" : "MAXIMIZE"}});
  for (const auto& parameter : search.parameters) study.slot("parameters").push(parameter_spec(parameter));
  if (search.algorithm == SearchSpec::Algorithm::grid) study.set("algorithm", "GRID_SEARCH");
  if (search.algorithm == SearchSpec::Algorithm::random) study.set("algorithm", "RANDOM_SEARCH");
  if (search.takes_best_report) study.set("measurementSelectionType", "BEST_MEASUREMENT");
  if (search.stops_early) study.set("medianAutomatedStoppingSpec", Map{{"useElapsedDuration", false}});
  return study;
}

std::optional<Report> read_measurement(const Value& measurement, const std::string& metric) {
  const auto& reported = measurement["metrics"].find("metricId", metric);
  if (reported.is_null()) return std::nullopt;
  // A zero is left out.
  return Report{.step = to_integer(measurement["stepCount"].text()).value_or(0),
                .value = to_number(reported["value"].text()).value_or(0)};
}

State state_of_trial(const std::string& name, const std::string& job_state) {
  if (name == "SUCCEEDED") return State::succeeded;
  if (name == "INFEASIBLE") return State::failed;
  if (job_state == "JOB_STATE_CANCELLED" || job_state == "JOB_STATE_FAILED") return State::cancelled;
  return name == "ACTIVE" || name == "STOPPING" ? State::running : State::queued;
}

Trial read_tuning_trial(const Value& stored, const std::string& metric, const std::string& job_state) {
  Trial trial{.id = static_cast<int>(to_integer(stored["id"].text()).value_or(0)),
              .state = state_of_trial(stored["state"].text(), job_state),
              .reason = stored["infeasibleReason"].text(),
              .start_time = parse_time(stored["startTime"].text()),
              .end_time = parse_time(stored["endTime"].text())};
  for (const auto& parameter : stored["parameters"].items()) {
    const auto& value = parameter["value"];
    const auto number = value.type() == Value::Type::number ? to_number(value.text()) : std::nullopt;
    trial.parameters[parameter["parameterId"].text()] = number ? format_number(*number) : value.text();
  }
  if (trial.state == State::succeeded) trial.result = read_measurement(stored["finalMeasurement"], metric);
  for (const auto& measurement : stored["measurements"].items()) {
    if (const auto report = read_measurement(measurement, metric)) trial.curve.push_back(*report);
  }
  if (trial.curve.empty() && trial.result) trial.curve.push_back(*trial.result);
  return trial;
}

}  // namespace

bool can_tune(const Job& job) {
  const auto& spec = job.spec;
  if (!spec.search) return false;
  const auto& search = *spec.search;
  // Code that is sent speaks for itself.
  const bool sends_sources =
      std::ranges::any_of(job.bundle.files, [](const auto& file) { return file.first.ends_with(".py"); });
  const bool uses_hypertune = job.bundle.mentions_hypertune || (search.uses_hypertune && !sends_sources);
  const bool asks_for_more = spec.tpu || !spec.metrics_dirs.empty() || !search.resumes.empty() ||
                             !search.parameter_format.empty() || search.seed;
  return !search.metric.empty() && uses_hypertune && !asks_for_more;
}

Value as_tuning_job(Value custom_job, const JobSpec& spec) {
  const auto asked = spec.search.value_or(SearchSpec());
  const auto defaults = with_defaults(asked, spec.name, {}, /*runs_on_this_machine=*/false);
  custom_job.set("maxTrialCount", asked.trials > 0 ? asked.trials : defaults.trials);
  custom_job.set("parallelTrialCount", defaults.parallel);
  if (asked.max_failed_trials > 0) custom_job.set("maxFailedTrialCount", asked.max_failed_trials);
  custom_job.set("studySpec", study_spec(asked));
  custom_job.set("trialJobSpec", custom_job["jobSpec"]);
  custom_job.erase("jobSpec");
  return custom_job;
}

Value as_custom_job(Value tuning_job) {
  tuning_job.set("jobSpec", tuning_job["trialJobSpec"]);
  tuning_job.erase("studySpec");
  return tuning_job;
}

SearchStatus read_trials(const Value& tuning_job, const Value& record) {
  SearchStatus search;
  auto& spec = search.spec;
  const auto& study = tuning_job["studySpec"];
  const auto& recorded = recorded_spec(record)["search"];
  if (recorded.is_null()) {
    for (const auto& parameter : study["parameters"].items()) {
      spec.parameters.push_back({.name = parameter["parameterId"].text(), .type = Type::categorical});
    }
  } else {
    spec = read_search(Field(recorded, "the job's record"));
  }
  spec.metric = study["metrics"].first()["metricId"].text();
  spec.minimizes = study["metrics"].first()["goal"].text() == "MINIMIZE";
  spec.trials = static_cast<int>(tuning_job["maxTrialCount"].integer());
  spec.parallel = static_cast<int>(tuning_job["parallelTrialCount"].integer());

  for (const auto& trial : tuning_job["trials"].items()) {
    search.trials.push_back(read_tuning_trial(trial, spec.metric, tuning_job["state"].text()));
  }
  std::ranges::sort(search.trials, {}, &Trial::id);
  return search;
}

}  // namespace train::vertex
