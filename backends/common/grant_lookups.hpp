#pragma once

#include <cstddef>

#include "core/backend/job.hpp"
#include "core/backend/plan.hpp"

// The grants that a submit can put into a Plan, with `reserve_secret`. Each asks its store, so no dry run has one.
namespace train {

// For writing to `job_dir`. If the job only keeps logs there and the user cannot grant that, a note says so, and the
// secret is empty.
SecretLookup job_dir_grant_of(const JobSpec& spec, const Uri& job_dir);

// For reading the source of `copy`, which is one of the job's mounts. A grant of more than `max_bytes` is staged.
SecretLookup copy_grant_of(const Job& job, const Mount& copy, std::size_t max_bytes);

}  // namespace train
