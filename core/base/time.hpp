#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "core/base/units.hpp"

namespace train {

using Time = std::chrono::time_point<std::chrono::system_clock, std::chrono::nanoseconds>;

// An RFC 3339 timestamp, with any fraction and offset. Nothing for other text, or for a date before 1970.
std::optional<Time> parse_time(std::string_view text);
// Seconds since 1970. Nothing for a number that is no such time.
std::optional<Time> time_from_epoch(double seconds);
// UTC, by a strftime pattern. The default is RFC 3339 in whole seconds.
std::string format_time(Time time, const char* pattern = "%Y-%m-%dT%H:%M:%SZ");
// RFC 3339 in UTC, with nanoseconds.
std::string format_precise_time(Time time);

}  // namespace train
