#include "core/os/file_version.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ctime>

#include "core/base/text.hpp"
#include "core/os/signals.hpp"

namespace train {
namespace {

// A version has three fields. The time of the last status change gives away a writer that puts the modification time
// back, but it also moves with the file's links and permissions.
constexpr std::size_t kContentField = 0;
constexpr std::size_t kLinksAndPermissionsField = 1;

std::size_t hash_of_range(std::string_view bytes) { return std::hash<std::string_view>()(bytes); }

}  // namespace

std::string file_version(const struct stat& status) {
  const auto content =
      fmt::format("{}:{}:{}.{}", status.st_ino, status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
  const auto links_and_permissions = fmt::format("{}:{}", status.st_nlink, status.st_mode);
  return fmt::format("{} {} {}.{}", content, links_and_permissions, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

bool is_same_version(const std::string& earlier, const std::string& later) {
  if (earlier == later) return true;

  const auto before = split(earlier, " ");
  const auto after = split(later, " ");
  const bool status_change_is_explained = before.at(kLinksAndPermissionsField) != after.at(kLinksAndPermissionsField);
  return before.at(kContentField) == after.at(kContentField) && status_change_is_explained;
}

bool is_recently_written(const struct stat& status) {
  // Linux stamps a mapped page again only after it has written it back, which takes up to this long by default.
  constexpr std::time_t kLongestLagSeconds = 35;
  // Files are stamped by the system's clock, whatever Clock the command has.
  return std::time(nullptr) - std::max(status.st_mtime, status.st_ctime) <= kLongestLagSeconds;
}

void ReadRecord::add(std::uint64_t offset, std::string_view bytes) {
  const Range range{.offset = offset, .size = bytes.size(), .hash = hash_of_range(bytes)};
  const std::scoped_lock lock(mutex_);
  ranges_.push_back(range);
}

bool ReadRecord::matches(const Reader& read_again) const {
  return std::ranges::all_of(ranges_, [&](const Range& range) {
    throw_if_interrupted();
    return hash_of_range(read_again(range.offset, range.size)) == range.hash;
  });
}

}  // namespace train
