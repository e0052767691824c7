#pragma once

#include <optional>

#include "core/backend/native_file.hpp"

namespace train::kubernetes {

// Nothing unless the file holds a Job or a JobSet.
std::optional<NativeJob> read_native_job(const NativeFile& file, const NativeRequest& request);

}  // namespace train::kubernetes
