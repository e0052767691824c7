#pragma once

#include "core/backend/trial.hpp"

// A search's trials, as Google's services would describe them.
namespace train::cli {

// AI Platform's `trainingOutput`. The best trial comes first.
Value training_output(const SearchStatus& search);
// Adds what a HyperparameterTuningJob has and a CustomJob lacks.
void add_tuning_fields(Value& resource, const SearchStatus& search);

}  // namespace train::cli
