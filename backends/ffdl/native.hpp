#pragma once

#include <optional>

#include "core/backend/native_file.hpp"

namespace train::ffdl {

// Nothing unless the file is FfDL's manifest.yml.
std::optional<NativeJob> read_native_job(const NativeFile& file, const NativeRequest& request);

}  // namespace train::ffdl
