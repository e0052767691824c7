#include "core/backend/backend.hpp"

#include "backends/common/untyped_backend.hpp"
#include "backends/ffdl/render.hpp"
#include "backends/ffdl/service.hpp"
#include "core/storage/stores.hpp"

namespace train {
namespace {

class FfdlBackend : public UntypedBackend {
 public:
  [[nodiscard]] const BackendInfo& info() const override {
    using enum Feature;
    static const BackendInfo kInfo{
        .name = "ffdl",
        .summary = "IBM's Fabric for Deep Learning (archived)",
        .checked_against = "a stand-in",
        .settings = {&ffdl::kUrl, &ffdl::kUser, &ffdl::kStorageEndpoint},
        .capabilities = {{entrypoint,
                          {Support::refused, "FfDL replaces an image's entrypoint; name the program with --command"}},
                         {caller_secrets, {Support::refused, "FfDL prints a job's command and variables to its log"}},
                         {cancel,
                          {Support::refused,
                           "FfDL's halt stops nothing; `train delete` ends the job, and drops its record and logs"}},
                         {mounts, {Support::yes, "one S3 bucket beside the job dir's"}},
                         {region, {Support::yes, "the bucket's"}},
                         {replica_exit_codes, {Support::yes, "of those that failed"}},
                         {image, {}},
                         {sizes, {}},
                         {gpus, {}},
                         {retired_gpus, {}},
                         {parameter_servers, {}},
                         {evaluators, {}},
                         {labels, {}},
                         {overlay, {}},
                         {success_choice, {}}},
        .data = {.mountable = {Uri::Kind::s3},
                 .mounts_job_dir = true,
                 .remedy = "copy the data to an S3 bucket with `train cp`, and --map it there"}};
    return kInfo;
  }

  [[nodiscard]] Plan render(const Job& job, const SettingValues& settings) const override {
    return ffdl::render(job, settings);
  }

  [[nodiscard]] std::unique_ptr<JobService> connect(const SettingValues& settings, Context& context) const override {
    return ffdl::make_service(settings, context.http);
  }
};

}  // namespace

const Backend& ffdl_backend() {
  static const FfdlBackend kBackend;
  return kBackend;
}

}  // namespace train
