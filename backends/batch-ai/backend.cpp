#include "core/backend/backend.hpp"

#include "backends/batch-ai/native.hpp"
#include "backends/batch-ai/render.hpp"
#include "backends/batch-ai/service.hpp"
#include "backends/batch-ai/settings.hpp"
#include "backends/common/typed_backend.hpp"

namespace train {
namespace batch_ai {
namespace {

Capabilities capabilities() {
  return {
      {Feature::image, {Support::yes}},
      {Feature::retired_gpus, {Support::yes}},
      {Feature::parameter_servers, {Support::yes}},
      {Feature::evaluators, {Support::yes}},
      {Feature::labels, {Support::yes}},
      {Feature::overlay, {Support::yes}},
      {Feature::region, {Support::yes}},
      {Feature::run_time_limit, {Support::yes}},
      {Feature::cancel, {Support::yes}},
      {Feature::sizes, {Support::yes, "of a new cluster"}},
      {Feature::gpus, {Support::yes, "of a new cluster"}},
      {Feature::spot, {Support::yes, "of a new cluster"}},
      {Feature::mounts, {Support::yes, "Azure Files and Blob"}},
      {Feature::copied_mounts, {Support::refused, "drop mode=copy, and Batch AI mounts the data"}},
      {Feature::save_dirs, {Support::refused, "have the program write to the job dir, which Batch AI mounts"}},
      {Feature::kept_logs, {Support::ignored, "Batch AI writes a job's logs to storage"}},
      {Feature::caller_secrets, {Support::yes, "not in the 2017 API"}},
      {Feature::replica_exit_codes, {Support::yes, "of failed replicas"}},
      {Feature::replica_access,
       {Support::refused,
        "`az batchai job node exec` runs a command on a node, and `az batchai job node list` gives its SSH address"}},
      {Feature::entrypoint,
       {Support::refused, "Batch AI replaces an image's entrypoint; name the program with --command"}},
  };
}

class BatchAiBackend : public Backend {
 public:
  [[nodiscard]] const BackendInfo& info() const override {
    static const BackendInfo kInfo{.name = "batch-ai",
                                   .summary = "Azure Batch AI (retired)",
                                   .checked_against = "Microsoft's schemas, and a stand-in that `az` can read",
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
}  // namespace batch_ai

const Backend& batch_ai_backend() {
  static const batch_ai::BatchAiBackend kBackend;
  return kBackend;
}

}  // namespace train
