#include "core/base/number.hpp"

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <cmath>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace train {

std::optional<double> to_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return number;
}

double parse_number(std::string_view text) {
  const auto number = to_number(text);
  if (!number || !std::isfinite(*number)) throw usage_error(fmt::format("'{}' is not a number", text));
  return *number;
}

std::optional<long double> ordered_number(std::string_view text) {
  if (const auto integer = to_integer(text)) return static_cast<long double>(*integer);
  const auto number = to_number(text);
  if (!number || std::isnan(*number)) return std::nullopt;
  return *number;
}

std::string format_number(double number) {
  // Enough for the smallest double.
  std::array<char, 400> text{};
  const auto without_negative_zero = number + 0.0;
  return {text.data(), std::to_chars(text.begin(), text.end(), without_negative_zero, std::chars_format::fixed).ptr};
}

std::string format_rounded(double number) { return fmt::format("{:.6g}", number + 0.0); }

}  // namespace train
