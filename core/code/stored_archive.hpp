#pragma once

#include "core/code/archive.hpp"

// An archive that was packed earlier, and has been fetched from where a job keeps it.
namespace train {

// Reads the whole of `file`, for its digest.
Archive archive_in(File file);

}  // namespace train
