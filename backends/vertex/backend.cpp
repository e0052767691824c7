#include "core/backend/backend.hpp"

#include "backends/common/native/import.hpp"
#include "backends/common/typed_backend.hpp"
#include "backends/vertex/labels.hpp"
#include "backends/vertex/mounts.hpp"
#include "backends/vertex/render.hpp"
#include "backends/vertex/service.hpp"
#include "backends/vertex/settings.hpp"
#include "backends/vertex/tuning.hpp"
#include "core/backend/context.hpp"

namespace train {
namespace {

Capabilities vertex_capabilities() {
  using enum Feature;
  return {
      {caller_secrets,
       {Support::refused,
        "anyone who can read a Vertex job can see its variables; have the program read Secret Manager"}},
      {replica_access,
       {Support::refused,
        "submit with --enable-web-access, and open a replica's interactive shell from the job's page in the Google "
        "Cloud console"}},
      {restarts, {Support::ignored, "Vertex retries by its own rules"}},
      {success_choice, {Support::yes, "`chief` only; `all` is ignored"}},
      {mounts, {Support::yes, "gs:// and NFS"}},
      {copied_mounts, {Support::refused, "read the data under /gcs/BUCKET, or drop mode=copy to mount it"}},
      {save_dirs, {Support::refused, "have the program write under /gcs/BUCKET, where Vertex AI mounts each bucket"}},
      {kept_logs, {Support::ignored, "Cloud Logging keeps a Vertex AI job's logs"}},
      {tpus, {Support::yes, "one slice; no v4 or v5p"}},
      {retired_gpus, {Support::yes, "T4s or V100s instead"}},
      {replica_exit_codes, {Support::yes, "of the one that failed"}},
      {image, {}},
      {entrypoint, {}},
      {sizes, {}},
      {gpus, {}},
      {boot_disk, {}},
      {parameter_servers, {}},
      {reduction_servers, {}},
      {evaluators, {}},
      {role_overrides, {}},
      {labels, {}},
      {spot, {Support::yes, "not for a TPU Pod"}},
      {flex_start, {Support::yes, "L4, A100, H100, H200 or B200"}},
      {run_time_limit, {}},
      {overlay, {}},
      {region, {}},
      {provider_settings, {}},
      {cancel, {}},
  };
}

class ConfiguredVertex : public TypedBackend<vertex::Settings> {
 public:
  using TypedBackend::TypedBackend;

  [[nodiscard]] bool runs_search(const Job& job) const override { return vertex::can_tune(job); }
};

class VertexBackend : public Backend {
 public:
  [[nodiscard]] const BackendInfo& info() const override {
    static const BackendInfo kInfo{
        .name = "vertex",
        .summary = "a CustomJob on Vertex AI",
        .checked_against = "gcloud's own requests, and a stand-in",
        .settings = {&vertex::kProject, &kRegion},
        .capabilities = vertex_capabilities(),
        .data = {.mountable = {Uri::Kind::gcs, Uri::Kind::nfs},
                 .fixed_path = vertex::mount_path,
                 .remedy = "copy the data to a gs:// bucket with `train cp`, and --map it there"},
        .builtin_mounts = {"/gcs/", "/mnt/nfs/"},
        .takes_machine_types = true,
        .search_poll_interval = Seconds(4)};
    return kInfo;
  }

  [[nodiscard]] std::unique_ptr<ConfiguredBackend> configure(const SettingValues& values,
                                                             Context& context) const override {
    return std::make_unique<ConfiguredVertex>(vertex::parse_settings(values, context.logins.options()), vertex::render,
                                              vertex::make_service, context);
  }

  // Vertex's own job file is gcloud's config, which every backend reads already.
  [[nodiscard]] std::optional<NativeJob> read_native(const NativeFile& file, const NativeRequest&) const override {
    const auto ours = file.find_job([](const Value& job) { return job["labels"].has(vertex::kDigestLabel); });
    if (ours) throw rendered_file_error(*ours, ours->value()["displayName"].text());
    return std::nullopt;
  }
};

}  // namespace

const Backend& vertex_backend() {
  static const VertexBackend kBackend;
  return kBackend;
}

}  // namespace train
