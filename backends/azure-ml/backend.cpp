#include "core/backend/backend.hpp"

#include "backends/azure-ml/render.hpp"
#include "backends/azure-ml/service.hpp"
#include "backends/common/untyped_backend.hpp"

namespace train {
namespace {

class AzureMlBackend : public UntypedBackend {
 public:
  [[nodiscard]] const BackendInfo& info() const override {
    using enum Feature;
    static const BackendInfo kInfo{
        .name = "azure-ml",
        .summary = "a command job on Azure Machine Learning",
        .checked_against = "Microsoft's schema, and a stand-in",
        .settings = {&azure::kSubscription, &azure::kResourceGroup, &azure::kWorkspace, &azure::kExperiment,
                     &azure::kCluster, &azure::kEndpoint, &kVmSize, &azure_ml::kDatastore, &kCopyStorageKey},
        .capabilities = {{entrypoint,
                          {Support::refused,
                           "Azure ML replaces an image's entrypoint; name the program with --command"}},
                         {caller_secrets,
                          {Support::refused,
                           "an Azure ML job shows its variables to every reader; have the program read a key vault"}},
                         {sizes, {Support::yes, "serverless only"}},
                         {gpus, {Support::yes, "serverless only"}},
                         {spot, {Support::yes, "serverless only"}},
                         {success_choice, {Support::yes, "always ends with the last worker"}},
                         {mounts, {Support::yes, "Azure Blob and Files"}},
                         {run_time_limit, {Support::yes, "ends the job as cancelled"}},
                         {replica_exit_codes, {Support::yes, "of those that failed"}},
                         {image, {}},
                         {parameter_servers, {}},
                         {labels, {}},
                         {overlay, {}},
                         {cancel, {}}},
        .data = azure::data_access()};
    return kInfo;
  }

  [[nodiscard]] Plan render(const Job& job, const SettingValues& settings) const override {
    return azure_ml::render(job, settings);
  }

  [[nodiscard]] std::unique_ptr<JobService> connect(const SettingValues& settings, Context& context) const override {
    return azure_ml::make_service(settings, context);
  }
};

}  // namespace

const Backend& azure_ml_backend() {
  static const AzureMlBackend kBackend;
  return kBackend;
}

}  // namespace train
