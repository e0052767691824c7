#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "cli/flags/common_flags.hpp"
#include "cli/job/job_flags.hpp"

// What makes a job a search.
namespace train::cli {
namespace {

SearchSpec& search_of(JobSpecBuilder& builder) {
  auto& search = builder.spec.search;
  return search ? *search : search.emplace();
}

// It takes the place of a config's parameter of that name.
void add_parameter(JobSpecBuilder& builder, const FlagValue& value) {
  auto parameter = parse_parameter(value.text());
  if (!builder.layer.parameters.insert(parameter.name).second) {
    throw usage_error(fmt::format("{} is given twice", parameter.name),
                      "list all its values in one --param, as in a=1,2");
  }
  auto& parameters = search_of(builder).parameters;
  const auto earlier = std::ranges::find(parameters, parameter.name, &Parameter::name);
  if (earlier == parameters.end()) {
    parameters.push_back(std::move(parameter));
  } else {
    *earlier = std::move(parameter);
  }
}

template <bool Minimizes>
void set_goal(JobSpecBuilder& builder, const FlagValue& value) {
  if (builder.layer.has_goal) throw usage_error("give either --minimize or --maximize");
  builder.layer.has_goal = true;
  search_of(builder).metric = value.text();
  search_of(builder).minimizes = Minimizes;
}

template <int SearchSpec::* Member>
void set_trial_count(JobSpecBuilder& builder, const FlagValue& value) {
  search_of(builder).*Member = static_cast<int>(parse_integer(value.text(), 1, kMaxTrials));
}

void set_algorithm(JobSpecBuilder& builder, const FlagValue& value) {
  // gcloud's words are grid-search, random-search and algorithm-unspecified.
  const auto name = replace_all(kebab_case(value.text()), "-search", "");
  search_of(builder).algorithm = name == "algorithm-unspecified" ? SearchSpec::Algorithm::unset : parse_algorithm(name);
}

void set_seed(JobSpecBuilder& builder, const FlagValue& value) {
  search_of(builder).seed = static_cast<int>(parse_integer(value.text(), 0, std::numeric_limits<int>::max()));
}

void set_early_stopping(JobSpecBuilder& builder, const FlagValue& value) {
  if (value.is_on() || builder.spec.search) search_of(builder).stops_early = value.is_on();
}

void set_parameter_format(JobSpecBuilder& builder, const FlagValue& value) {
  search_of(builder).parameter_format = value.text();
}

void set_resumed_search(JobSpecBuilder& builder, const FlagValue& value) { search_of(builder).resumes = value.text(); }

void add_metrics_dir(JobSpecBuilder& builder, const FlagValue& value) {
  auto& folders = builder.spec.metrics_dirs;
  add_once(folders, value.text());
}

}  // namespace

JobFlags search_flags() {
  return {
      {text_flag(kSearchGroup, "param", "NAME=VALUES",
                 "A parameter to search: lr=log:1e-5..1e-1, layers=1..8 or opt=adam,sgd")
           .everyday()
           .repeating()
           .free_text(),
       add_parameter},
      {text_flag(kSearchGroup, "minimize", "METRIC", "Search for the lowest value of this metric"), set_goal<true>},
      {text_flag(kSearchGroup, "maximize", "METRIC", "Search for its highest; with neither, every combination is run"),
       set_goal<false>},
      {text_flag(kSearchGroup, "trials", "N", "How many trials in all (default: 20, or all of a grid)"),
       set_trial_count<&SearchSpec::trials>},
      {text_flag(kSearchGroup, "max-trial-count", "N", "gcloud's name for --trials").rare(),
       set_trial_count<&SearchSpec::trials>},
      {text_flag(kSearchGroup, "parallel", "N", "How many at once (default: 1; for a sweep on a cluster, 100)"),
       set_trial_count<&SearchSpec::parallel>},
      {text_flag(kSearchGroup, "parallel-trial-count", "N", "gcloud's name for --parallel").rare(),
       set_trial_count<&SearchSpec::parallel>},
      {text_flag(kSearchGroup, "algorithm", "NAME", "bayesian (the default with a metric), random or grid"),
       set_algorithm},
      {text_flag(kSearchGroup, "seed", "N", "The same seed and results give the same trials (default: from the name)"),
       set_seed},
      {toggle_flag(kSearchGroup, "early-stopping", "Stop a trial that does worse than the median of the finished ones"),
       set_early_stopping},
      {text_flag(kSearchGroup, "max-failed-trials", "N", "Fail the search when this many trials have failed"),
       set_trial_count<&SearchSpec::max_failed_trials>},
      {text_flag(kSearchGroup, "param-format", "TEXT", "How a trial is given a parameter (default: '--{name} {value}')")
           .free_text(),
       set_parameter_format},
      {text_flag(kSearchGroup, "resume-search", "NAME", "Start from the results of this earlier search"),
       set_resumed_search},
      {text_flag(kSearchGroup, "metrics-dir", "DIR",
                 "A folder, besides the job dir, in which the program writes event files")
           .repeating(),
       add_metrics_dir},
  };
}

}  // namespace train::cli
