#pragma once

#include "core/backend/job.hpp"
#include "core/backend/plan.hpp"
#include "core/backend/status.hpp"

// A job's record is in its properties train_record, train_record_2 and so on.
namespace train::azure_ml {

// `plan` is otherwise complete.
void add_record(Plan& plan, const Job& job);

// Sets the record of `status`, and the job dir that it names.
void read_record(const Value& resource, JobStatus& status);

}  // namespace train::azure_ml
