#pragma once

#include <optional>

#include "core/backend/native_file.hpp"

namespace train::batch_ai {

// Nothing unless the file is Batch AI's job.json.
std::optional<NativeJob> read_native_job(const NativeFile& file, const NativeRequest& request);

}  // namespace train::batch_ai
