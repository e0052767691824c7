#pragma once

#include <optional>

#include "core/backend/native_file.hpp"

namespace train {

// Nothing unless the file is a SkyPilot task. https://docs.skypilot.co/en/latest/reference/yaml-spec.html
std::optional<NativeJob> read_skypilot_task(const NativeFile& file, const NativeRequest& request);

}  // namespace train
