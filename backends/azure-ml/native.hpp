#pragma once

#include <optional>

#include "core/backend/native_file.hpp"

namespace train::azure_ml {

// Nothing unless the file is the YAML of an Azure ML job.
std::optional<NativeJob> read_native_job(const NativeFile& file, const NativeRequest& request);

}  // namespace train::azure_ml
