#include "core/backend/backend.hpp"

#include <fmt/format.h>

#include "backends/common/kubernetes/service.hpp"
#include "backends/common/kubernetes/settings.hpp"
#include "backends/common/untyped_backend.hpp"
#include "backends/kubeflow/render.hpp"
#include "core/storage/stores.hpp"

namespace train {
namespace {

using namespace kubeflow;

class KubeflowService : public k8s::Service {
 public:
  KubeflowService(const SettingValues& settings, Context& context)
      : Service(settings, context,
                {&k8s::kTfJob, &k8s::kPyTorchJob, &k8s::kTrainJob, &k8s::kJaxJob, &k8s::kXgboostJob}) {}

 protected:
  void discover_workload(const Job& job, SettingValues& settings, Notices& notices) override {
    const auto& v1_kind = operator_kind(job.spec.framework);
    const auto asked = settings.get(kApi);
    if (asked != "v2" && api().serves(v1_kind)) {
      if (asked.empty())
        notices.note(
            fmt::format("the cluster has the Training Operator, so the job is a {} (--kubeflow-api v1)", v1_kind.name));
      return;
    }
    if (asked == "v1" || !api().serves(k8s::kTrainJob)) {
      const auto missing =
          asked == "v2" ? "TrainJob" : fmt::format("{}{}", v1_kind.name, asked.empty() ? " and no TrainJob" : "");
      throw Error(ErrorKind::rejected, "this cluster has no " + missing,
                  "have Kubeflow's operator installed, or use --backend kubernetes, which needs none");
    }
    if (asked.empty()) notices.note("the cluster has Kubeflow Trainer, so the job is a TrainJob (--kubeflow-api v2)");
    settings.put(kApi, "v2");
    if (settings.has(kRelease)) return;
    find_release(job, settings);
    notices.note(fmt::format("it takes the job in the form of --trainer-release {}", settings.get(kRelease)));
  }

 private:
  // Nothing that every user may read tells the release, but a strict dry run refuses a field of a later one.
  void find_release(const Job& job, SettingValues& settings) {
    const auto releases = kRelease.choices;
    for (const auto& release : releases) {
      settings.put(kRelease, release);
      try {
        api().create(k8s::kTrainJob, render_train_job(job, settings).body, true);
        return;
      } catch (const k8s::ApiError& error) {
        if (!contains(error.what(), "unknown field") || release == releases.back()) throw;
      }
    }
  }
};

class KubeflowBackend : public UntypedBackend {
 public:
  [[nodiscard]] const BackendInfo& info() const override {
    using enum Feature;
    static const BackendInfo kInfo{
        .name = "kubeflow",
        .summary = "a TFJob, PyTorchJob, JAXJob, XGBoostJob or TrainJob",
        .checked_against = "a real cluster, with the upstream CRDs and a stand-in operator",
        .settings = k8s::settings_with({&kApi, &kRelease, &kRuntime}),
        .capabilities = k8s::capabilities_with(
            {{restarts, {Support::yes, "each replica alone; a stock TrainJob always retries six times"}},
             {parameter_servers, {Support::yes, "TFJob only"}},
             {evaluators, {Support::yes, "TFJob and TrainJob only"}},
             {role_overrides, {Support::yes, "not in a JAXJob or TrainJob"}},
             {ttl, {Support::yes, "not in a TrainJob"}},
             {success_choice,
              {Support::yes, "a job with a Master or Chief ends with it, a JAXJob or TrainJob with its last pod"}},
             {queue, {Support::yes, "Kueue 0.19 ignores the v1 kinds by default"}}}),
        .data = k8s::data_access()};
    return kInfo;
  }

  [[nodiscard]] Plan render(const Job& job, const SettingValues& settings) const override {
    return settings.get(kApi) == "v2" ? render_train_job(job, settings) : render_operator_job(job, settings);
  }

  [[nodiscard]] std::unique_ptr<JobService> connect(const SettingValues& settings, Context& context) const override {
    return std::make_unique<KubeflowService>(settings, context);
  }
};

}  // namespace

const Backend& kubeflow_backend() {
  static const KubeflowBackend kBackend;
  return kBackend;
}

}  // namespace train
