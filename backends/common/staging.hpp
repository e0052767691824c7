#pragma once

#include "core/backend/job.hpp"
#include "core/backend/plan.hpp"
#include "core/storage/stores.hpp"

namespace train {

// Where the job's code is stored when it cannot travel with the job. Throws if the job names no such place; `why` says
// why it needs one.
Uri code_location(const Job& job, const std::string& why);
// Has a submit store the code at `uri`, unless it is there.
void upload_code_to(Plan& plan, const Job& job, const Uri& uri);
// Warns of buckets of another cloud than the job's, whose credentials its replicas may lack.
void warn_of_foreign_buckets(const Job& job, std::string_view cloud, Notices& notices);

}  // namespace train
