#pragma once

#include <cstddef>
#include <string>

#include "core/metrics/metrics.hpp"

namespace train::cli {

// A title line with the curve's last, lowest and highest value, and the curve in Braille dots, `columns` wide.
std::string draw_curve(const std::string& name, const Curve& curve, std::size_t columns);

}  // namespace train::cli
