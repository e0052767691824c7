#include "backends/kubernetes/service.hpp"

#include "backends/common/kubernetes/doctor/doctor.hpp"
#include "backends/common/kubernetes/service/discover.hpp"
#include "backends/common/kubernetes/service/service.hpp"

namespace train::kubernetes {
namespace {

class KubernetesService : public k8s::Service<Facts> {
 public:
  KubernetesService(const Settings& settings, Context& context)
      : Service(settings.common, context, {&k8s::kJob, &k8s::kJobSet}), settings_(settings) {}

  Facts discover(const Job& job, Notices& notices) override {
    return k8s::discover_batch_facts(api(), job.spec, settings_.common, settings_.workload, notices);
  }

  std::vector<CheckResult> doctor(const JobSpec& spec) override {
    return k8s::check_cluster(api(), spec, settings_.common, k8s::batch_operator_check(settings_.workload));
  }

 private:
  const Settings& settings_;
};

}  // namespace

std::unique_ptr<DiscoveringService<Facts>> connect(const Settings& settings, Context& context) {
  return std::make_unique<KubernetesService>(settings, context);
}

}  // namespace train::kubernetes
