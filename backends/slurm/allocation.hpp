#pragma once

#include <vector>

#include "backends/slurm/settings.hpp"
#include "core/base/reporter.hpp"
#include "core/spec/job_spec.hpp"

// What a job asks of Slurm. https://slurm.schedmd.com/sbatch.html
namespace train::slurm {

// Replicas of one size, each on a node of its own. A job with several groups is heterogeneous.
struct Group {
  int replicas = 0;
  Size size;
  SbatchOptions options;
};

// A job's overlay holds options of sbatch, such as "--exclusive": true. This key says that its program starts its own
// tasks, as a batch script does, and so runs only once.
constexpr const char* kCallsSrunKey = "callsSrun";
inline bool calls_srun(const JobSpec& spec) { return spec.overlay[kCallsSrunKey].is_true(); }

// In rank order. `folder` is the job's.
std::vector<Group> plan_allocation(const JobSpec& spec, const std::string& folder, const Settings& settings,
                                   const Facts& facts);

// The SIGNAL of the option --signal=B:SIGNAL@SECONDS. Empty for any other option.
std::string batch_signal(const std::string& name, const std::string& value);

// Whether Slurm may start the job again. If its options do not say, most sites do.
bool may_be_requeued(const Group& group);

// Zero if the job does not say.
std::int64_t whole_cpus(const Size& size);
std::int64_t whole_mebibytes(const Size& size);

}  // namespace train::slurm
