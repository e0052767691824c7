#pragma once

#include "core/backend/job.hpp"
#include "core/backend/plan.hpp"
#include "core/backend/status.hpp"
#include "core/storage/stores.hpp"

namespace train {

// Where the job's code is stored when it cannot be sent inside the job. Throws, with `why` as the message, if the job
// names no such location.
Uri code_location(const Job& job, const std::string& why);
// Makes a submit upload the code to `uri`, unless it is already there.
void upload_code_to(Plan& plan, const Job& job, const Uri& uri);
// Whether the job's record names a location for its code.
bool is_code_staged(const JobStatus& job);
// Nothing if it names none, or the file is no longer there.
std::optional<Archive> fetch_staged_code(const JobStatus& job, Stores& stores);
// Both give nothing if `store` has no such file.
std::optional<File> download_file(Store& store, const std::string& path);
std::optional<Archive> download_code(Store& store, const std::string& path);
// Warns about Cloud Storage buckets in a job that runs on another cloud, whose replicas may have no credentials for
// them.
void warn_of_foreign_buckets(const Job& job, std::string_view cloud, Notices& notices);

}  // namespace train
