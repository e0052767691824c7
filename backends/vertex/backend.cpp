#include "core/backend/backend.hpp"

#include "backends/common/untyped_backend.hpp"
#include "backends/vertex/render.hpp"
#include "backends/vertex/service.hpp"

namespace train {
namespace {

class VertexBackend : public UntypedBackend {
 public:
  [[nodiscard]] const BackendInfo& info() const override {
    using enum Feature;
    static const BackendInfo kInfo{
        .name = "vertex",
        .summary = "a CustomJob on Vertex AI",
        .checked_against = "gcloud's own requests, and a stand-in",
        .settings = {&vertex::kProject, &kRegion},
        .capabilities = {{caller_secrets,
                          {Support::refused,
                           "a Vertex job shows its variables to every reader; have the program read Secret Manager"}},
                         {restarts, {Support::ignored, "Vertex retries by its own rules"}},
                         {success_choice, {Support::yes, "always ends with rank 0"}},
                         {mounts, {Support::yes, "gs:// and NFS"}},
                         {tpus, {Support::yes, "one slice"}},
                         {replica_exit_codes, {Support::yes, "of the one that failed"}},
                         {image, {}},
                         {entrypoint, {}},
                         {sizes, {}},
                         {gpus, {}},
                         {boot_disk, {}},
                         {parameter_servers, {}},
                         {evaluators, {}},
                         {role_overrides, {}},
                         {labels, {}},
                         {spot, {}},
                         {flex_start, {}},
                         {run_time_limit, {}},
                         {overlay, {}},
                         {region, {}},
                         {provider_settings, {}},
                         {cancel, {}}},
        .data = {.mountable = {Uri::Kind::gcs, Uri::Kind::nfs},
                 .fixed_path = vertex::mount_path,
                 .remedy = "copy the data to a gs:// bucket with `train cp`, and --map it there"}};
    return kInfo;
  }

  [[nodiscard]] Plan render(const Job& job, const SettingValues&) const override { return vertex::render(job); }

  [[nodiscard]] std::unique_ptr<JobService> connect(const SettingValues& settings, Context& context) const override {
    return vertex::make_service(settings, context);
  }
};

}  // namespace

const Backend& vertex_backend() {
  static const VertexBackend kBackend;
  return kBackend;
}

}  // namespace train
