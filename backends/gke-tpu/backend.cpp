#include "core/backend/backend.hpp"

#include "backends/common/kubernetes/capabilities.hpp"
#include "backends/common/typed_backend.hpp"
#include "backends/gke-tpu/render.hpp"
#include "backends/gke-tpu/service.hpp"
#include "backends/gke-tpu/settings.hpp"

namespace train {
namespace {

class GkeTpuBackend : public Backend {
 public:
  [[nodiscard]] const BackendInfo& info() const override {
    static const BackendInfo kInfo{
        .name = "gke-tpu",
        .summary = "a Job or JobSet on TPUs in GKE",
        .checked_against = "a real cluster with made-up TPU capacity; no TPU",
        .settings = gke_tpu::declared_settings(),
        .capabilities = k8s::capabilities_with({
            {Feature::tpus, {}},
            {Feature::flex_start, {}},
            {Feature::restarts, {Support::yes, "restarting all replicas together requires JobSet"}},
            {Feature::role_overrides, {Support::yes, "requires JobSet; not on TPUs"}},
        }),
        .data = k8s::data_access(),
        .keeps_search_notes = true};
    return kInfo;
  }

  [[nodiscard]] std::unique_ptr<ConfiguredBackend> configure(const SettingValues& values,
                                                             Context& context) const override {
    using Configured = TypedBackend<gke_tpu::Settings, gke_tpu::Facts>;
    return std::make_unique<Configured>(gke_tpu::parse_settings(values), gke_tpu::render, gke_tpu::connect, context);
  }
};

}  // namespace

const Backend& gke_tpu_backend() {
  static const GkeTpuBackend kBackend;
  return kBackend;
}

}  // namespace train
