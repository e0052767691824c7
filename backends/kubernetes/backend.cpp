#include "core/backend/backend.hpp"

#include "backends/common/kubernetes/capabilities.hpp"
#include "backends/common/typed_backend.hpp"
#include "backends/kubernetes/native.hpp"
#include "backends/kubernetes/render.hpp"
#include "backends/kubernetes/service.hpp"
#include "backends/kubernetes/settings.hpp"

namespace train {
namespace {

class KubernetesBackend : public Backend {
 public:
  [[nodiscard]] const BackendInfo& info() const override {
    static const BackendInfo kInfo{
        .name = "kubernetes",
        .summary = "a Job or JobSet on any Kubernetes cluster",
        .checked_against = "a real cluster and its controllers",
        .settings = kubernetes::declared_settings(),
        .capabilities = k8s::capabilities_with({
            {Feature::restarts, {Support::yes, "restarting all replicas together requires JobSet"}},
            {Feature::role_overrides, {Support::yes, "requires JobSet"}},
        }),
        .data = k8s::data_access(),
        .keeps_search_notes = true};
    return kInfo;
  }

  [[nodiscard]] std::unique_ptr<ConfiguredBackend> configure(const SettingValues& values,
                                                             Context& context) const override {
    using Configured = TypedBackend<kubernetes::Settings, kubernetes::Facts>;
    return std::make_unique<Configured>(kubernetes::parse_settings(values), kubernetes::render, kubernetes::connect,
                                        context);
  }

  [[nodiscard]] std::optional<NativeJob> read_native(const NativeFile& file,
                                                     const NativeRequest& request) const override {
    return kubernetes::read_native_job(file, request);
  }
};

}  // namespace

const Backend& kubernetes_backend() {
  static const KubernetesBackend kBackend;
  return kBackend;
}

}  // namespace train
