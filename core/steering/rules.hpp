#pragma once

#include <optional>
#include <vector>

#include "core/backend/trial.hpp"
#include "core/steering/note_format.hpp"

// The decisions of a search that follow from its trials alone, so that every process comes to the same ones.
namespace train {

// Fills in the number of trials, how many run at once, and the seed. There are never more trials than points that
// `earlier` has left.
SearchSpec with_defaults(SearchSpec search, const std::string& name, const std::vector<Observation>& earlier,
                         bool runs_on_this_machine);

// Gives a trial whose job has ended its curve and its result, or fails it for the lack of one.
void take_result(Trial& trial, const SearchSpec& search, const Metrics& metrics);

// Whether a running trial's best report so far is worse than the median of what finished trials had on average up to
// the same step.
bool is_below_median(const Metrics& metrics, const SearchStatus& search);

// Nothing while the search goes on.
std::optional<SearchEnd> verdict(const SearchStatus& search);

}  // namespace train
