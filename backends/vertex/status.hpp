#pragma once

#include <optional>
#include <string>

#include "backends/vertex/settings.hpp"
#include "core/backend/status.hpp"

namespace train::vertex {

// The number that ends a resource name such as projects/P/locations/R/customJobs/123.
std::string job_id(const std::string& resource_name);

// Reads a CustomJob or a HyperparameterTuningJob. Nothing if train did not create it.
std::optional<JobStatus> read_status(const Value& custom_job, const Settings& settings);

// Whether the job has failed, and Vertex has not said why. It may still do so.
bool lacks_cause(const JobStatus& job);

}  // namespace train::vertex
