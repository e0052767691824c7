#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/metrics/metrics.hpp"

namespace train {

// Adds each name=number in a line that a program has printed. Of a progress bar, the last frame that has any counts.
void read_printed_reports(std::string_view line, const std::string& replica, std::optional<Time> time,
                          Metrics& metrics);

}  // namespace train
