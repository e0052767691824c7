#pragma once

#include <string>
#include <vector>

#include "backends/common/kubernetes/claims/volume.hpp"
#include "core/storage/bulk_copier.hpp"

namespace train::k8s {

// What a folder of a volume holds. Links are followed as long as they stay in the volume.
struct VolumeWalk {
  std::vector<Entry> entries;
  // A message for each name that is neither a file nor a folder of the volume.
  Strings left_out;
  // Links to folders outside the one that was walked. Those within the volume are followed all the same.
  Strings links_out;
  // The first failure to read a folder. Its status is 0 if there was none.
  ShellReply failure;
};

// A recursive walk gives only files. A folder that does not exist is empty.
VolumeWalk walk_volume(Volume& volume, const std::string& folder, bool recursive);

}  // namespace train::k8s
