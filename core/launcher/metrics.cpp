#include "core/launcher/metrics.hpp"

namespace train {

bool collects_metrics(const JobSpec& spec, const Bundle& bundle) {
  // A service that runs the search reads the hypertune file by itself.
  if (spec.search) return false;
  return spec.env.contains(kMetricTagVariable) || !spec.metrics_dirs.empty() || bundle.mentions_hypertune;
}

}  // namespace train
