#include "core/backend/backend.hpp"

#include "backends/common/kubernetes/render/batch_jobs.hpp"
#include "backends/common/kubernetes/service.hpp"
#include "backends/common/kubernetes/settings.hpp"
#include "backends/common/untyped_backend.hpp"
#include "core/storage/stores.hpp"

namespace train {
namespace {

class KubernetesBackend : public UntypedBackend {
 public:
  [[nodiscard]] const BackendInfo& info() const override {
    static const BackendInfo kInfo{
        .name = "kubernetes",
        .summary = "a Job or JobSet on any Kubernetes cluster",
        .checked_against = "a real cluster; JobSet by its schema",
        .settings = k8s::settings_with({&k8s::kWorkload}),
        .capabilities = k8s::capabilities_with({{Feature::restarts, {Support::yes, "together only with JobSet"}},
                                                {Feature::role_overrides, {Support::yes, "needs JobSet"}}}),
        .data = k8s::data_access()};
    return kInfo;
  }

  [[nodiscard]] Plan render(const Job& job, const SettingValues& settings) const override {
    return k8s::render_batch(job, settings);
  }

  [[nodiscard]] std::unique_ptr<JobService> connect(const SettingValues& settings, Context& context) const override {
    return std::make_unique<k8s::Service>(settings, context, std::vector{&k8s::kJob, &k8s::kJobSet});
  }
};

}  // namespace

const Backend& kubernetes_backend() {
  static const KubernetesBackend kBackend;
  return kBackend;
}

}  // namespace train
