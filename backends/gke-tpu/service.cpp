#include "backends/gke-tpu/service.hpp"

#include "backends/common/kubernetes/doctor/doctor.hpp"
#include "backends/common/kubernetes/service/discover.hpp"
#include "backends/common/kubernetes/service/service.hpp"
#include "backends/gke-tpu/tpu_job.hpp"

namespace train::gke_tpu {
namespace {

class TpuService : public k8s::Service<Facts> {
 public:
  TpuService(const Settings& settings, Context& context)
      : Service(settings.common, context, {&k8s::kJob, &k8s::kJobSet}), settings_(settings) {}

  Facts discover(const Job& job, Notices& notices) override {
    // Whether a JobSet is needed depends on the replicas that really run.
    auto spec = job.spec;
    const auto tpu = choose_tpu(spec, settings_);
    Notices reported_by_render;
    if (tpu) fit_replicas_to_tpu(spec, *tpu, reported_by_render);

    return k8s::discover_batch_facts(api(), spec, settings_.common, settings_.workload, notices);
  }

  std::vector<CheckResult> doctor(const JobSpec& spec) override {
    return k8s::check_cluster(api(), spec, settings_.common, k8s::batch_operator_check(settings_.workload));
  }

 private:
  const Settings& settings_;
};

}  // namespace

std::unique_ptr<DiscoveringService<Facts>> connect(const Settings& settings, Context& context) {
  return std::make_unique<TpuService>(settings, context);
}

}  // namespace train::gke_tpu
