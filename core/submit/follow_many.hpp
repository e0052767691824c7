#pragma once

#include <vector>

#include "core/submit/follow.hpp"

namespace train {

// Like `follow`, without logs: waits until all of `jobs` have ended, and reports each as it does. A job that is deleted
// meanwhile counts as cancelled. If this throws, `jobs` are as they were last seen.
void follow_many(JobService& service, std::vector<JobStatus>& jobs, const FollowOptions& options, Context& context);

// Throws if any of the ended jobs failed, or else if any was cancelled.
void require_all_succeeded(const std::vector<JobStatus>& jobs);

}  // namespace train
