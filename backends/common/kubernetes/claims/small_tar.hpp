#pragma once

#include <string>
#include <vector>

#include "core/storage/bulk_copier.hpp"

namespace train::k8s {

// An uncompressed tar archive of files that any user may read and write.
std::string tar_of(const std::vector<LoadedFile>& files);

}  // namespace train::k8s
