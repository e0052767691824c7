#pragma once

#include <optional>
#include <vector>

#include "backends/common/kubernetes/native/pod.hpp"

namespace train::k8s {

// Makes the pods the job's roles. What they have in common becomes the job's own, so that a flag can override it.
void add_roles(std::vector<ImportedPod> pods, JobImport& import);

// How often a job is restarted that its controller would restart without a limit: as often as a Job is by default.
constexpr int kUsualBackoffLimit = 6;
int read_backoff_limit(const Field& field);

// Reads the keys that most kinds of job share: activeDeadlineSeconds, ttlSecondsAfterFinished and suspend.
void read_lifetime(const Fields& fields, JobImport& import);

}  // namespace train::k8s
