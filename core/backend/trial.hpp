#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/backend/status.hpp"
#include "core/metrics/metrics.hpp"
#include "core/spec/search_spec.hpp"

namespace train {

// One run of a search's job, with one value for each parameter.
struct Trial {
  // From 1.
  int id = 0;
  State state = State::queued;
  StringMap parameters;
  // The report that counts. Only a trial that has succeeded in a search with a metric has one.
  std::optional<Report> result;
  // Of the search's metric, whose full name may be longer than the search's word for it.
  Curve curve;
  std::string curve_name;
  bool stopped_early = false;
  // Why it waits or failed.
  std::string reason;
  std::optional<Time> start_time;
  std::optional<Time> end_time;

  // For a table. A trial that was stopped for diverging has failed, and shows why.
  [[nodiscard]] std::string note() const { return stopped_early && result ? "stopped early" : reason; }
};

// What JobStatus has of a search.
struct SearchStatus {
  // With its defaults filled in.
  SearchSpec spec;
  // Those that have been started, by ID. A listing may leave them out.
  std::vector<Trial> trials;
  // The best result of the search that this one resumes.
  std::optional<double> earlier_best;

  // Best first; then those with no result, by ID.
  [[nodiscard]] std::vector<const Trial*> ranking() const;
  // Null if none has a result.
  [[nodiscard]] const Trial* best() const;
  [[nodiscard]] int count(State state) const;
  // "3 of 20 trials succeeded, 1 failed, 2 running"
  [[nodiscard]] std::string progress() const;
  // "lr=0.1 layers=3", in the order of the search's parameters.
  [[nodiscard]] std::string describe_parameters(const Trial& trial) const;
};

// What `train trials` prints. Scripts read these fields, so they do not change.
Value trial_record(const SearchSpec& search, const Trial& trial);
// The field `search` of a job's record.
Value search_record(const SearchStatus& search);

// A JSON number, or null for NaN and the infinities.
Value number_value(double number);

}  // namespace train
