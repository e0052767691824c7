#include "backends/ffdl/model_zip.hpp"

#include "core/code/archive.hpp"
#include "core/launcher/launcher.hpp"

namespace train::ffdl {
namespace {

constexpr std::string_view kStartScript =
#include "backends/ffdl/start.sh.inc"
    ;

}  // namespace

bool code_fits_in_zip(const Job& job) {
  // Inside FfDL, the zip and the manifest travel in one gRPC message.
  constexpr std::uint64_t kMaxMessageSize = 4 * kMiB;
  constexpr std::uint64_t kRoomForScriptsAndManifest = 512 * kKiB;
  return job.archive && job.archive->size < kMaxMessageSize - kRoomForScriptsAndManifest;
}

std::string model_zip(const Job& job) {
  const LauncherFeatures features{.moves_paths = true, .reports_exit_code = true, .relays_output = true};
  StringMap files{{kStartFile, std::string(kStartScript)},
                  {"launcher.sh", launcher_script(job.spec, job.bundle, features)}};
  if (job.archive && code_fits_in_zip(job)) files[kArchiveFile] = job.archive->file->read_at(0, job.archive->size);
  return zip(files);
}

}  // namespace train::ffdl
