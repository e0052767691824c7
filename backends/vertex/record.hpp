#pragma once

#include "core/backend/job.hpp"
#include "core/backend/plan.hpp"
#include "core/backend/status.hpp"

// A CustomJob has no field for free text, so its record is in a variable of its first pool.
namespace train::vertex {

// `plan` is otherwise complete.
void add_record(Plan& plan, const Job& job);

// Sets the record and the job dir of `status`.
void read_record(const Value& custom_job, JobStatus& status);

}  // namespace train::vertex
