#pragma once

#include <optional>
#include <string>

#include "backends/gke-tpu/settings.hpp"
#include "core/base/reporter.hpp"
#include "core/catalog/tpus.hpp"
#include "core/spec/job_spec.hpp"

// Which TPU a job gets, and what that means for its replicas.
namespace train::gke_tpu {

struct TpuChoice {
  TpuApi api = TpuApi::slice;
  TpuSlice slice;
  int slice_count = 1;
  // The version that a TPU Node runs. Empty if the job names none.
  std::string tensorflow_version;
};

// Nothing for a job without a TPU. Throws for one that GKE cannot provide.
std::optional<TpuChoice> choose_tpu(const JobSpec& spec, const Settings& settings);

// Changes the replicas and their sizes to those that run: one pod for each host of a slice, or one for a TPU Node.
void fit_replicas_to_tpu(JobSpec& spec, const TpuChoice& tpu, Notices& notices);

}  // namespace train::gke_tpu
