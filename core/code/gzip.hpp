#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace train {

// Equal input gives equal bytes.
std::string gzip(std::string_view bytes);
// Nothing if `bytes` are damaged, or hold more than `max_size`.
std::optional<std::string> gunzip(std::string_view bytes, std::size_t max_size);

}  // namespace train
