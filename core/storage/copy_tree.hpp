#pragma once

#include <string>

#include "core/storage/copier.hpp"
#include "core/storage/stores.hpp"

namespace train {

// Copies a file, or a folder's contents, and skips files that are already there with the same content.
// A file goes into `to` if that ends in a slash or is a folder.
// A copy that would overwrite one of its own source files is refused before any file is written. Names that `to`
// cannot hold are an error only after the other files have been copied.
// `unwanted_folder` names a subfolder of `from` that is not copied.
CopyProgress copy_tree(Stores& stores, const std::string& from, const std::string& to,
                       const OnCopyProgress& on_progress, const std::string& unwanted_folder = {});

}  // namespace train
