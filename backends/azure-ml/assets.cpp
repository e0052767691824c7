#include "backends/azure-ml/assets.hpp"

#include <fmt/format.h>

#include <utility>

#include "backends/azure-ml/distribution.hpp"
#include "backends/common/command_line.hpp"
#include "core/base/digest.hpp"
#include "core/launcher/launcher.hpp"
#include "core/storage/copy_file.hpp"

namespace train::azure_ml {
namespace {

std::string asset_id(const std::string& workspace_path, std::string_view collection, const std::string& content) {
  constexpr std::size_t kHashDigits = 32;
  const auto hash = sha256_hex(content).substr(0, kHashDigits);
  return fmt::format("{}/{}/train-{}/versions/1", workspace_path, collection, hash);
}

LauncherFeatures launcher_features(const Job& job) {
  Notices reported_by_render;
  const auto spec = with_one_machine_size(job.spec, "azure-ml", reported_by_render);
  const auto distribution = choose_distribution(spec, job.bundle);
  return {.reads_tf_config = distribution.type == Distribution::Type::tensorflow,
          .moves_paths = true,
          .prepares_once = distribution.shares_preparation,
          .reports_exit_code = true,
          .relays_output = true};
}

void upload_files(const CodeAsset& asset, Store& container, Reporter& reporter) {
  copy_file(source_of(asset.launcher, kLauncherFile), container, kLauncherFile);
  if (!asset.archive) return;

  reporter.note(fmt::format("uploading {} of code", format_size(asset.archive->size)));
  copy_file(source_of(*asset.archive->file, "the code"), container, kArchiveFile);
}

}  // namespace

std::string environment_id(const std::string& workspace_path, const std::string& image) {
  return asset_id(workspace_path, "environments", image);
}

CodeAsset code_asset_of(const std::string& workspace_path, const Job& job) {
  auto launcher = launcher_script(job.spec, job.bundle, launcher_features(job));
  const auto archive_digest = job.archive ? job.archive->digest : "";
  auto id = asset_id(workspace_path, "codes", launcher + archive_digest);
  return {.id = std::move(id), .launcher = std::move(launcher), .archive = job.archive};
}

void register_code_asset(const CodeAsset& asset, azure::Client& arm, Context& context) {
  if (arm.get(asset.id)) return;

  // The workspace lends a container, with a URL that may write to it.
  const auto upload = arm.post(asset.id + "/startPendingUpload", Map{{"pendingUploadType", "TemporaryBlobReference"}});
  const auto& destination = upload["blobReferenceForConsumption"];
  const auto container = context.stores.open_signed_container(destination["credential"]["sasUri"].text());
  upload_files(asset, *container, context.reporter);

  try {
    arm.put(asset.id, Map{{"properties", Map{{"codeUri", destination["blobUri"]}}}});
  } catch (const Error& error) {
    const bool another_submit_was_first = error.kind() == ErrorKind::rejected && arm.get(asset.id);
    if (!another_submit_was_first) throw;
  }
}

}  // namespace train::azure_ml
