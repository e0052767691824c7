#pragma once

#include <string>
#include <vector>

#include "core/base/text.hpp"

namespace train::cli {

// Aligned columns, two spaces apart. Control characters in a cell are spelt out.
std::string make_table(const std::vector<Strings>& rows);

}  // namespace train::cli
