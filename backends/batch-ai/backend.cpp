#include "core/backend/backend.hpp"

#include "backends/batch-ai/render.hpp"
#include "backends/batch-ai/service.hpp"
#include "backends/common/untyped_backend.hpp"

namespace train {
namespace {

class BatchAiBackend : public UntypedBackend {
 public:
  [[nodiscard]] const BackendInfo& info() const override {
    using enum Feature;
    using namespace batch_ai;
    static const BackendInfo kInfo{
        .name = "batch-ai",
        .summary = "Azure Batch AI (retired)",
        .checked_against = "Microsoft's schemas, and a stand-in that `az` can read",
        .settings = {&azure::kSubscription, &azure::kResourceGroup, &azure::kWorkspace, &azure::kExperiment,
                     &azure::kCluster, &azure::kEndpoint, &kRegion, &kApiVersion, &kClusterMount, &kCreateCluster,
                     &kVmSize, &kMinNodes, &kMaxNodes, &kVmImage, &kAdminUser, &kSshKey},
        .capabilities = {{entrypoint,
                          {Support::refused,
                           "Batch AI replaces an image's entrypoint; name the program with --command"}},
                         {sizes, {Support::yes, "of a new cluster"}},
                         {gpus, {Support::yes, "of a new cluster"}},
                         {spot, {Support::yes, "of a new cluster"}},
                         {mounts, {Support::yes, "Azure Files and Blob"}},
                         {caller_secrets, {Support::yes, "not in the 2017 API"}},
                         {replica_exit_codes, {Support::yes, "of those that failed"}},
                         {image, {}},
                         {retired_gpus, {}},
                         {parameter_servers, {}},
                         {evaluators, {}},
                         {labels, {}},
                         {overlay, {}},
                         {region, {}},
                         {run_time_limit, {}},
                         {cancel, {}}},
        .data = azure::data_access()};
    return kInfo;
  }

  [[nodiscard]] Plan render(const Job& job, const SettingValues& settings) const override {
    return batch_ai::render(job, settings);
  }

  [[nodiscard]] std::unique_ptr<JobService> connect(const SettingValues& settings, Context& context) const override {
    return batch_ai::make_service(settings, context);
  }
};

}  // namespace

const Backend& batch_ai_backend() {
  static const BatchAiBackend kBackend;
  return kBackend;
}

}  // namespace train
