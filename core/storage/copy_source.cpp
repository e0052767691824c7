#include "core/storage/copy_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <climits>

#include "core/base/unicode.hpp"
#include "core/os/parallel.hpp"
#include "core/storage/folder_markers.hpp"

namespace train {
namespace {

bool is_unusable_on_disk(const std::string& name) {
  return std::ranges::any_of(split(name, "/"), [](const std::string& segment) {
    const bool has_nul = segment.find('\0') != std::string::npos;
    return segment.empty() || segment == "." || segment == ".." || segment.size() > NAME_MAX || has_nul;
  });
}

void check_names_fit_disk(const Uri& source, const std::vector<Entry>& files) {
  const auto folders = folders_above(files);
  Strings unusable;
  for (const auto& file : files) {
    if (is_unusable_on_disk(file.name) || folders.contains(file.name)) unusable.push_back(printable(file.name));
  }
  if (unusable.empty()) return;
  throw Error(
      ErrorKind::rejected,
      fmt::format("{} has files that no disk can hold under their names: {}", source.text(), join_first(unusable)),
      "rename them; a name cannot also be a folder's, or have a part that is empty, '.', '..' or over 255 bytes");
}

// A listing gives an encrypted S3 object's ETag as if it were its MD5, and lacks some that the store has. Only `stat`
// knows better, and takes a request for each file. So a sample decides whether the rest of the listing is believed.
// It also proves that the user may read the files, and not just list them.
void confirm_checksums(Store& store, const std::string& folder, std::vector<Entry>& files) {
  constexpr std::size_t kSampleSize = 64;
  constexpr std::size_t kThreads = 8;
  const auto count = std::min(files.size(), kSampleSize);
  const auto position = [&](std::size_t sample) { return sample * files.size() / count; };

  std::vector<Checksum> confirmed(count);
  std::atomic<bool> listing_is_wrong = false;
  run_in_parallel(count, kThreads, [&](std::size_t sample) {
    const auto& listed = files[position(sample)];
    const auto stored = store.stat(folder_prefix(folder) + listed.name);
    if (stored) confirmed[sample] = stored->checksum;
    if (listed.checksum.is_known() && listed.checksum.digest != confirmed[sample].digest) listing_is_wrong = true;
  });

  if (listing_is_wrong) {
    for (auto& file : files) file.checksum = {};
  }
  for (std::size_t sample = 0; sample < count; ++sample) files[position(sample)].checksum = confirmed[sample];
}

}  // namespace

CopySource list_copy_source(Stores& stores, const Location& location) {
  const auto& uri = location.uri;
  CopySource source{.folder = uri.path};
  if (const auto file = file_at(stores, location)) {
    const auto slash = uri.path.rfind('/');
    source.folder = slash == std::string::npos ? "" : uri.path.substr(0, slash);
    source.files = {*file};
    source.is_one_file = true;
  } else {
    source.files = list_folder_at(stores, uri, /*recursive=*/true);
  }

  check_names_fit_disk(uri, source.files);
  if (!source.is_one_file) confirm_checksums(stores.open(uri), source.folder, source.files);
  return source;
}

}  // namespace train
