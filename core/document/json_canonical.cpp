#include <fmt/format.h>

#include "core/base/unicode.hpp"
#include "core/document/json.hpp"
#include "core/document/json_spelling.hpp"

// Running jobs carry digests of these bytes, so the format is frozen, and no library's choice of escapes may decide it.
// It differs from nlohmann's: a carriage return is \u000d, and each stray byte is \ufffd.
namespace train {
namespace {

void append_canonical_string(std::string& out, std::string_view text) {
  out += '"';
  while (!text.empty()) {
    const auto [code_point, bytes] = take_character(text);
    if (!code_point) {
      out += "\\ufffd";
    } else if (*code_point == '"' || *code_point == '\\') {
      out += '\\';
      out += bytes;
    } else if (*code_point == '\n') {
      out += "\\n";
    } else if (*code_point == '\t') {
      out += "\\t";
    } else if (needs_escape(*code_point)) {
      out += fmt::format("\\u{:04x}", static_cast<unsigned>(*code_point));
    } else {
      out += bytes;
    }
  }
  out += '"';
}

void append_canonical(std::string& out, const Value& value) {
  const char* separator = "";
  switch (value.type()) {
    case Value::Type::null: out += "null"; break;
    case Value::Type::boolean: out += value.is_true() ? "true" : "false"; break;
    case Value::Type::number: out += json_number(value); break;
    case Value::Type::string: append_canonical_string(out, value.text()); break;
    case Value::Type::list:
      out += '[';
      for (const auto& item : value.items()) {
        out += separator;
        append_canonical(out, item);
        separator = ",";
      }
      out += ']';
      break;
    case Value::Type::map:
      out += '{';
      for (const auto& [key, member] : value.members()) {
        out += separator;
        append_canonical_string(out, key);
        out += ':';
        append_canonical(out, member);
        separator = ",";
      }
      out += '}';
      break;
  }
}

}  // namespace

std::string to_canonical_json(const Value& value) {
  std::string out;
  append_canonical(out, value);
  return out;
}

std::size_t least_json_size(const Value& value) {
  constexpr std::size_t kQuotes = 2;
  constexpr std::size_t kSeparator = 1;
  auto size = value.text().size() + (value.type() == Value::Type::string ? kQuotes : 0);
  for (const auto& item : value.items()) size += least_json_size(item) + kSeparator;
  for (const auto& [key, member] : value.members()) {
    size += key.size() + kQuotes + kSeparator + least_json_size(member) + kSeparator;
  }
  return size;
}

}  // namespace train
