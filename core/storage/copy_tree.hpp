#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "core/storage/stores.hpp"

namespace train {

struct CopyProgress {
  std::uint64_t total_bytes = 0;
  std::uint64_t copied_bytes = 0;
  std::uint64_t skipped_bytes = 0;
  std::size_t total_files = 0;
  std::size_t copied_files = 0;
  std::size_t skipped_files = 0;
};

// Called from one thread at a time.
using OnCopyProgress = std::function<void(const CopyProgress&)>;

// Copies a file, or a folder's contents, and skips files that are already there with the same content.
// A file goes into `to` if that ends in a slash or is a folder.
CopyProgress copy_tree(Stores& stores, const std::string& from, const std::string& to,
                       const OnCopyProgress& on_progress);

// A file, or what a folder holds, sorted by name. Throws if there is nothing at `location`.
std::vector<Entry> list_location(Stores& stores, const std::string& location, bool recursive);

}  // namespace train
