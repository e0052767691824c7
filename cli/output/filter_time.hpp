#pragma once

#include <optional>
#include <string>

#include "core/base/time.hpp"

namespace train::cli {

// A time in a filter, as text that compares rightly with a record's time in UTC. It is a duration before `now`, a time
// with an offset, or the start of a time in UTC, such as a date. Nothing for other text; throws for a bad duration.
std::optional<std::string> as_record_time(const std::string& text, Time now);

}  // namespace train::cli
