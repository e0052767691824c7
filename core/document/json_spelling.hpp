#pragma once

#include <string>

#include "core/document/value.hpp"

// What the writers of JSON and YAML have in common. Job digests depend on both functions.
namespace train {

// A number as it was written, except that YAML's octal (0644), which JSON lacks, becomes decimal.
std::string json_number(const Value& number);

// Whether a terminal would obey the character, or YAML 1.1 would refuse it or read it as a line break.
bool needs_escape(char32_t code_point);

}  // namespace train
