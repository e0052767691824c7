#pragma once

#include <cstddef>
#include <string>

namespace train {

// Both come from the system's random source.
std::string random_bytes(std::size_t count);
// In lower case.
std::string random_hex(std::size_t digits);

}  // namespace train
