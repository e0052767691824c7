#include "core/document/json_spelling.hpp"

#include "core/base/unicode.hpp"

namespace train {

std::string json_number(const Value& number) {
  const auto& spelling = number.text();
  const bool is_octal = spelling.size() > 1 && spelling[0] == '0' && is_digit(spelling[1]);
  return is_octal ? std::to_string(std::stoll(spelling, nullptr, 8)) : spelling;
}

bool needs_escape(char32_t code_point) {
  const bool is_line_separator = code_point == 0x2028 || code_point == 0x2029;
  const bool is_byte_order_mark = code_point == 0xFEFF;
  const bool is_noncharacter = code_point == 0xFFFE || code_point == 0xFFFF;
  return is_control(code_point) || is_line_separator || is_byte_order_mark || is_noncharacter;
}

}  // namespace train
