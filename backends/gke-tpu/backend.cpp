#include "core/backend/backend.hpp"

#include "backends/common/kubernetes/service.hpp"
#include "backends/common/kubernetes/settings.hpp"
#include "backends/common/untyped_backend.hpp"
#include "backends/gke-tpu/render.hpp"
#include "core/storage/stores.hpp"

namespace train {
namespace {

class TpuService : public k8s::Service {
 public:
  TpuService(const SettingValues& settings, Context& context)
      : Service(settings, context, {&k8s::kJob, &k8s::kJobSet}) {}

  void discover(const Job& job, SettingValues& settings, Notices& notices) override {
    if (!settings.has(k8s::kCloud)) settings.put(k8s::kCloud, "gke");
    Notices reported_by_render;
    Service::discover(gke_tpu::adapt(job, settings, reported_by_render), settings, notices);
  }
};

class GkeTpuBackend : public UntypedBackend {
 public:
  [[nodiscard]] const BackendInfo& info() const override {
    static const BackendInfo kInfo{
        .name = "gke-tpu",
        .summary = "a Job or JobSet on TPUs in GKE",
        .checked_against = "a real cluster with made-up TPU capacity; no TPU",
        .settings =
            k8s::settings_with({&gke_tpu::kApi, &gke_tpu::kReservation, &gke_tpu::kPlacementPolicy, &k8s::kWorkload}),
        .capabilities = k8s::capabilities_with({{Feature::tpus, {}},
                                                {Feature::flex_start, {}},
                                                {Feature::restarts, {Support::yes, "together only with JobSet"}},
                                                {Feature::role_overrides, {Support::yes, "needs JobSet, and no TPU"}}}),
        .data = k8s::data_access()};
    return kInfo;
  }

  [[nodiscard]] Plan render(const Job& job, const SettingValues& settings) const override {
    return gke_tpu::render(job, settings);
  }

  [[nodiscard]] std::unique_ptr<JobService> connect(const SettingValues& settings, Context& context) const override {
    return std::make_unique<TpuService>(settings, context);
  }
};

}  // namespace

const Backend& gke_tpu_backend() {
  static const GkeTpuBackend kBackend;
  return kBackend;
}

}  // namespace train
