#pragma once

#include <string>
#include <vector>

#include "core/document/value.hpp"
#include "core/submit/measure.hpp"

namespace train::cli {

// What --format prints for `train top`. Scripts read these fields, so they do not change.
Strings usage_fields();
Value usage_record(const Measurement& measurement);

// A row for each replica, and one more for each of its GPUs after the first.
std::string usage_table(const std::vector<Measurement>& measurements);

}  // namespace train::cli
