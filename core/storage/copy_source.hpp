#pragma once

#include <string>
#include <vector>

#include "core/storage/listing.hpp"

namespace train {

// The files that a replica downloads for a mount with mode=copy.
struct CopySource {
  // In the store. The files' names are relative to it.
  std::string folder;
  std::vector<Entry> files;
  bool is_one_file = false;
};

// Throws if there is nothing at `location`, or if no folder on a disk could hold one of its files.
CopySource list_copy_source(Stores& stores, const Location& location);

}  // namespace train
