#include "core/backend/backend.hpp"

#include "backends/azure-ml/native.hpp"
#include "backends/azure-ml/render.hpp"
#include "backends/azure-ml/service.hpp"
#include "backends/azure-ml/settings.hpp"
#include "backends/common/typed_backend.hpp"

namespace train {
namespace azure_ml {
namespace {

Capabilities capabilities() {
  return {
      {Feature::image, {Support::yes}},
      {Feature::parameter_servers, {Support::yes, "on the workers' VMs"}},
      {Feature::labels, {Support::yes, "at most 50"}},
      {Feature::overlay, {Support::yes}},
      {Feature::cancel, {Support::yes}},
      {Feature::sizes, {Support::yes, "serverless only"}},
      {Feature::gpus, {Support::yes, "serverless only"}},
      {Feature::spot, {Support::yes, "serverless only"}},
      {Feature::success_choice, {Support::yes, "`all` only; `chief` is ignored"}},
      {Feature::mounts, {Support::yes, "Azure Blob and Files"}},
      {Feature::copied_mounts, {Support::refused, "drop mode=copy, and Azure ML mounts the data"}},
      {Feature::save_dirs, {Support::refused, "have the program write to the job dir, which Azure ML mounts"}},
      {Feature::kept_logs, {Support::ignored, "Azure ML keeps a job's logs in its workspace"}},
      {Feature::run_time_limit, {Support::yes, "ends the job as cancelled"}},
      {Feature::replica_exit_codes, {Support::yes, "of failed replicas"}},
      {Feature::entrypoint,
       {Support::refused, "Azure ML replaces an image's entrypoint; name the program with --command"}},
      {Feature::replica_access,
       {Support::refused, "give the job an SSH service with --overlay, and use `az ml job connect-ssh`"}},
      {Feature::caller_secrets,
       {Support::refused, "an Azure ML job shows its variables to every reader; have the program read a key vault"}},
  };
}

class AzureMlBackend : public Backend {
 public:
  [[nodiscard]] const BackendInfo& info() const override {
    static const BackendInfo kInfo{.name = "azure-ml",
                                   .summary = "a command job on Azure Machine Learning",
                                   .checked_against = "Microsoft's schema and SDK, and a stand-in",
                                   .settings = declared_settings(),
                                   .capabilities = capabilities(),
                                   .data = azure::data_access()};
    return kInfo;
  }

  [[nodiscard]] std::unique_ptr<ConfiguredBackend> configure(const SettingValues& values,
                                                             Context& context) const override {
    return std::make_unique<TypedBackend<Settings, Facts>>(parse_settings(values), render, make_service, context);
  }

  [[nodiscard]] std::optional<NativeJob> read_native(const NativeFile& file,
                                                     const NativeRequest& request) const override {
    return read_native_job(file, request);
  }
};

}  // namespace
}  // namespace azure_ml

const Backend& azure_ml_backend() {
  static const azure_ml::AzureMlBackend kBackend;
  return kBackend;
}

}  // namespace train
