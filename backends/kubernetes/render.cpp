#include "backends/kubernetes/render.hpp"

#include "backends/common/kubernetes/render/batch_jobs.hpp"

namespace train::kubernetes {

Plan render(const Job& job, const Settings& settings, const Facts& facts) {
  return k8s::render_batch(job, settings.common, facts, {.workload = settings.workload});
}

}  // namespace train::kubernetes
