#pragma once

#include "core/backend/job.hpp"
#include "core/backend/plan.hpp"
#include "core/backend/status.hpp"

// A job's record, in the annotations of its object.
namespace train::k8s {

// `plan` is otherwise complete.
void add_record(Plan& plan, const Job& job);

// Sets the record and the job dir of `status` from the job's object.
void read_record(const Value& job, JobStatus& status);
// The same for a list: of the record, only the submitter.
void read_brief_record(const Value& job, JobStatus& status);

}  // namespace train::k8s
