#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/backend/job.hpp"
#include "core/backend/status.hpp"

// What train must know about a job later, as one line for a service that has only a free-text field to keep it in:
//   train/v1?digest=DIGEST&label.KEY=VALUE&name=NAME&parts=PARTS&roles=chief:1,worker:2
// The fields are sorted, and their values percent-encoded. Existing jobs hold this form, so it does not change.
namespace train {

// `extra_fields` are the backend's own.
std::string encode_metadata(const Job& job, StringMap extra_fields = {});
// The job's name, identity, labels and replicas. Nothing for a job that is not train's.
std::optional<JobStatus> status_from_metadata(std::string_view metadata);
// Empty if there is no such field, or if the job is not train's.
std::string metadata_value(std::string_view metadata, const std::string& key);

}  // namespace train
