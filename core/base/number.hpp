#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace train {

// A decimal number, with any sign and exponent; also nan and inf. Nothing for other text.
std::optional<double> to_number(std::string_view text);
// Throws unless it is a finite one.
double parse_number(std::string_view text);
// For comparing: nothing for nan, and exact for every 64-bit ID.
std::optional<long double> ordered_number(std::string_view text);

// The shortest text that reads back as `number`. It has no exponent, because argparse takes -1e-05 for a flag.
std::string format_number(double number);
// Rounded for people.
std::string format_rounded(double number);

}  // namespace train
