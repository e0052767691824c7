#include "cli/gcloud/trial_resources.hpp"

// Google's APIs write an int64 as a string, and leave out a field that has no value.
namespace train::cli {
namespace {

void set_trial_times(Value& resource, const Trial& trial) {
  if (trial.start_time) resource.set("startTime", format_time(*trial.start_time));
  if (trial.end_time) resource.set("endTime", format_time(*trial.end_time));
}

const char* tuning_state(State state) {
  if (is_waiting(state)) return "REQUESTED";
  if (state == State::running) return "ACTIVE";
  if (state == State::cancelling) return "STOPPING";
  return state == State::succeeded ? "SUCCEEDED" : "INFEASIBLE";
}

}  // namespace

Value training_output(const SearchStatus& search) {
  Value output = Map{{"completedTrialCount", std::to_string(search.count(State::succeeded))}};
  output.set_unless_empty("hyperparameterMetricTag", search.spec.metric);
  output.set("isHyperparameterTuningJob", true);
  for (const auto* trial : search.ranking()) {
    Value shown;
    if (const auto& result = trial->result) {
      shown.set("finalMetric",
                Map{{"objectiveValue", number_value(result->value)}, {"trainingStep", std::to_string(result->step)}});
    }
    shown.set("hyperparameters", trial->parameters);
    shown.set_unless_empty("isTrialStoppedEarly", trial->stopped_early);
    set_trial_times(shown, *trial);
    shown.set("state", name_of(trial->state));
    shown.set("trialId", std::to_string(trial->id));
    output.slot("trials").push(std::move(shown));
  }
  return output;
}

void add_tuning_fields(Value& resource, const SearchStatus& search) {
  const auto& spec = search.spec;
  resource.set("maxTrialCount", spec.trials);
  resource.set("parallelTrialCount", spec.parallel);
  if (!spec.metric.empty()) {
    resource.slot("studySpec")
        .slot("metrics")
        .push(Map{{"goal", spec.minimizes ? "MINIMIZE" : "MAXIMIZE"}, {"metricId", spec.metric}});
  }
  for (const auto& trial : search.trials) {
    Value shown = Map{{"id", std::to_string(trial.id)}, {"state", tuning_state(trial.state)}};
    const auto record = trial_record(spec, trial);
    for (const auto& [name, value] : record["parameters"].members())
      shown.slot("parameters").push(Map{{"parameterId", name}, {"value", value}});
    if (const auto& result = trial.result) {
      const Value metric = Map{{"metricId", spec.metric}, {"value", number_value(result->value)}};
      shown.set("finalMeasurement", Map{{"metrics", List(1, metric)}, {"stepCount", std::to_string(result->step)}});
    }
    if (trial.state == State::failed) shown.set("infeasibleReason", trial.reason);
    set_trial_times(shown, trial);
    resource.slot("trials").push(std::move(shown));
  }
}

}  // namespace train::cli
