#pragma once

#include <cstdint>
#include <string>

#include "backends/common/native/import.hpp"

namespace train {

// A size whose K, M, G and T, with or without a B, are powers of two. A bare number has `default_unit`, such as "G".
std::int64_t parse_binary_size(const std::string& text, const std::string& default_unit);

// The catalog's name for a GPU model. For an unknown one it warns, and returns "", which stands for any model.
std::string known_gpu_type(const Field& field, const std::string& name, JobImport& import);

}  // namespace train
