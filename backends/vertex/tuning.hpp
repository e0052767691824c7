#pragma once

#include "core/backend/job.hpp"
#include "core/backend/trial.hpp"

// A search that Vertex runs by itself.
// https://cloud.google.com/vertex-ai/docs/reference/rest/v1/projects.locations.hyperparameterTuningJobs
namespace train::vertex {

// Whether a tuning job would do all that the search asks. It reads only the hypertune file.
bool can_tune(const Job& job);

// Each turns one of these resources into the other. A CustomJob's jobSpec is a tuning job's trialJobSpec.
Value as_tuning_job(Value custom_job, const JobSpec& spec);
Value as_custom_job(Value tuning_job);
inline bool is_tuning_job(const Value& resource) { return resource.has("studySpec"); }

// `record` is the job's, and may be null.
SearchStatus read_trials(const Value& tuning_job, const Value& record);

}  // namespace train::vertex
