#include "core/backend/backend.hpp"

#include "backends/common/kubernetes/capabilities.hpp"
#include "backends/common/typed_backend.hpp"
#include "backends/kubeflow/native.hpp"
#include "backends/kubeflow/render.hpp"
#include "backends/kubeflow/service.hpp"
#include "backends/kubeflow/settings.hpp"

namespace train {
namespace {

class KubeflowBackend : public Backend {
 public:
  [[nodiscard]] const BackendInfo& info() const override {
    static const BackendInfo kInfo{
        .name = "kubeflow",
        .summary = "a TFJob, PyTorchJob, JAXJob, XGBoostJob or TrainJob",
        .checked_against = "a real cluster and its controllers",
        .settings = kubeflow::declared_settings(),
        .capabilities = k8s::capabilities_with({
            {Feature::restarts,
             {Support::yes,
              "only the failed replica, and not after an out-of-memory kill; a default TrainJob runtime always retries "
              "six times"}},
            {Feature::spot,
             {Support::yes,
              "an eviction fails a TFJob, and counts as a restart in a TrainJob; the v1 kinds retry an out-of-memory "
              "kill without limit"}},
            {Feature::run_time_limit,
             {Support::yes,
              "starts again after a preemption; in the v1 kinds a wait for nodes can outlast it unless `train` is "
              "waiting"}},
            {Feature::replica_exit_codes,
             {Support::yes,
              "for a TrainJob, and for one of several workers that is evicted, only if `train` is waiting"}},
            {Feature::parameter_servers, {Support::yes, "TFJob only"}},
            {Feature::evaluators, {Support::yes, "TFJob and TrainJob only"}},
            {Feature::role_overrides, {Support::yes, "not in a JAXJob or TrainJob"}},
            {Feature::ttl,
             {Support::yes, "not in a TrainJob, and with `--spot` only a TFJob is removed after a crash"}},
            {Feature::success_choice,
             {Support::yes, "a job with a Master or Chief ends with it, a JAXJob or TrainJob with its last pod"}},
            {Feature::queue,
             {Support::yes, "Kueue 0.19 ignores the v1 kinds by default; a short preemption can fail a TFJob"}},
        }),
        .data = k8s::data_access(),
        .keeps_search_notes = true};
    return kInfo;
  }

  [[nodiscard]] std::unique_ptr<ConfiguredBackend> configure(const SettingValues& values,
                                                             Context& context) const override {
    using Configured = TypedBackend<kubeflow::Settings, kubeflow::Facts>;
    return std::make_unique<Configured>(kubeflow::parse_settings(values), kubeflow::render, kubeflow::connect, context);
  }

  [[nodiscard]] std::optional<NativeJob> read_native(const NativeFile& file,
                                                     const NativeRequest& request) const override {
    return kubeflow::read_native_job(file, request);
  }
};

}  // namespace

const Backend& kubeflow_backend() {
  static const KubeflowBackend kBackend;
  return kBackend;
}

}  // namespace train
