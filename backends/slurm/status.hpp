#pragma once

#include "backends/slurm/job_files.hpp"
#include "backends/slurm/queue.hpp"
#include "core/backend/status.hpp"

namespace train::slurm {

// What goes into slurm-state for a job that neither the controller nor accounting knows.
constexpr const char* kForgotten = "FORGOTTEN";

// Whether Slurm will do nothing more with the job.
bool is_over(const QueueEntry& entry, const JobFiles& files);

// `entry` is needed unless the files are final, or the job has no ID yet.
JobStatus read_status(const JobFiles& files, const std::optional<QueueEntry>& entry, Time now);

}  // namespace train::slurm
