#include "core/backend/backend.hpp"

#include "backends/common/typed_backend.hpp"
#include "backends/ffdl/native.hpp"
#include "backends/ffdl/render.hpp"
#include "backends/ffdl/service.hpp"
#include "backends/ffdl/settings.hpp"

namespace train {
namespace ffdl {
namespace {

Capabilities capabilities() {
  return {
      {Feature::image, {Support::yes}},
      {Feature::sizes, {Support::yes}},
      {Feature::gpus, {Support::yes}},
      {Feature::retired_gpus, {Support::yes}},
      {Feature::parameter_servers, {Support::yes}},
      {Feature::evaluators, {Support::yes}},
      {Feature::labels, {Support::yes}},
      {Feature::overlay, {Support::yes}},
      {Feature::success_choice, {Support::yes}},
      {Feature::mounts, {Support::yes, "one S3 bucket besides the job dir's"}},
      {Feature::copied_mounts, {Support::refused, "drop mode=copy, and FfDL mounts the bucket"}},
      {Feature::save_dirs, {Support::refused, "have the program write to the job dir, which FfDL mounts"}},
      {Feature::kept_logs, {Support::ignored, "FfDL keeps a job's logs"}},
      {Feature::region, {Support::yes, "the bucket's"}},
      {Feature::replica_exit_codes, {Support::yes, "of failed replicas"}},
      {Feature::entrypoint, {Support::refused, "FfDL replaces an image's entrypoint; name the program with --command"}},
      {Feature::caller_secrets, {Support::refused, "FfDL prints a job's command and variables to its log"}},
      {Feature::replica_access,
       {Support::refused,
        "with access to FfDL's cluster, use `kubectl exec` on the job's learner pods, which have the label "
        "training_id=NATIVE-ID"}},
      {Feature::cancel,
       {Support::refused,
        "FfDL's halt does not stop the pods; `train delete` does, and deletes the job's record and logs"}},
  };
}

DataAccess data_access() {
  return {.mountable = {Uri::Kind::s3},
          .mounts_job_dir = true,
          .remedy = "copy the data to an S3 bucket with `train cp`, and --map it there"};
}

class FfdlBackend : public Backend {
 public:
  [[nodiscard]] const BackendInfo& info() const override {
    static const BackendInfo kInfo{.name = "ffdl",
                                   .summary = "IBM's Fabric for Deep Learning (archived)",
                                   .checked_against = "a stand-in",
                                   .settings = declared_settings(),
                                   .capabilities = capabilities(),
                                   .data = data_access()};
    return kInfo;
  }

  [[nodiscard]] std::unique_ptr<ConfiguredBackend> configure(const SettingValues& values,
                                                             Context& context) const override {
    return std::make_unique<TypedBackend<Settings>>(parse_settings(values), render, make_service, context);
  }

  [[nodiscard]] std::optional<NativeJob> read_native(const NativeFile& file,
                                                     const NativeRequest& request) const override {
    return read_native_job(file, request);
  }
};

}  // namespace
}  // namespace ffdl

const Backend& ffdl_backend() {
  static const ffdl::FfdlBackend kBackend;
  return kBackend;
}

}  // namespace train
