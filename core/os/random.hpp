#pragma once

#include <cstddef>
#include <string>

namespace train {

// Lower-case hex digits from the system's random source.
std::string random_hex(std::size_t digits);

}  // namespace train
