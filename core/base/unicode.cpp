#include "core/base/unicode.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace train {
namespace {

bool is_surrogate(char32_t code) { return code >= 0xD800 && code <= 0xDFFF; }

void append_utf8(std::string& text, char32_t code) {
  if (code < 0x80) {
    text += static_cast<char>(code);
    return;
  }
  const int tail = code < 0x800 ? 1 : (code < 0x10000 ? 2 : 3);
  text += static_cast<char>((0xFF80U >> tail) | (code >> (6 * tail)));
  for (int shift = 6 * (tail - 1); shift >= 0; shift -= 6) text += static_cast<char>(0x80U | ((code >> shift) & 0x3FU));
}

std::string from_utf16(std::string_view bytes, bool big_endian) {
  if (bytes.size() % 2 != 0) throw usage_error("the UTF-16 text is cut short");
  const auto unit = [&](std::size_t at) -> char32_t {
    if (at >= bytes.size()) return 0;
    const char32_t first = static_cast<unsigned char>(bytes[at]);
    const char32_t second = static_cast<unsigned char>(bytes[at + 1]);
    return big_endian ? (first << 8U) | second : (second << 8U) | first;
  };
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); at += 2) {
    auto code = unit(at);
    if (is_surrogate(code)) {
      at += 2;
      if (code >= 0xDC00 || unit(at) < 0xDC00 || unit(at) > 0xDFFF) throw usage_error("the UTF-16 text is damaged");
      code = 0x10000 + ((code - 0xD800) << 10U) + (unit(at) - 0xDC00);
    }
    append_utf8(text, code);
  }
  return text;
}

}  // namespace

std::optional<char32_t> take_code_point(std::string_view& text) {
  const auto lead = static_cast<unsigned char>(text.front());
  text.remove_prefix(1);
  if (lead < 0x80) return lead;
  const std::size_t tail = lead >= 0xF0 ? 3 : (lead >= 0xE0 ? 2 : 1);
  if (lead < 0xC2 || lead > 0xF4 || text.size() < tail) return std::nullopt;
  char32_t code = lead & (0x3FU >> tail);
  for (const char c : text.substr(0, tail)) {
    const auto byte = static_cast<unsigned char>(c);
    if ((byte & 0xC0U) != 0x80) return std::nullopt;
    code = (code << 6U) | (byte & 0x3FU);
  }
  const bool overlong = (tail == 2 && code < 0x800) || (tail == 3 && code < 0x10000);
  if (overlong || is_surrogate(code) || code > 0x10FFFF) return std::nullopt;
  text.remove_prefix(tail);
  return code;
}

bool is_utf8(std::string_view text) {
  while (!text.empty()) {
    if (!take_code_point(text)) return false;
  }
  return true;
}

bool is_control(char32_t code) {
  const bool reorders_text = (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
  return code < 0x20 || (code >= 0x7F && code <= 0x9F) || reorders_text;
}

bool has_control(std::string_view text) { return printable(text) != text; }

std::size_t character_count(std::string_view text) {
  std::size_t count = 0;
  for (; !text.empty(); ++count) take_code_point(text);
  return count;
}

std::size_t display_width(std::string_view text) { return character_count(text); }

std::string first_characters(std::string_view text, std::size_t count) {
  auto rest = text;
  for (; count > 0 && !rest.empty(); --count) take_code_point(rest);
  return std::string(text.substr(0, text.size() - rest.size()));
}

std::string printable(std::string_view text, std::string_view allowed_controls) {
  std::string shown;
  shown.reserve(text.size());
  while (!text.empty()) {
    const auto before = text;
    const auto code = take_code_point(text);
    if (code && (!is_control(*code) || allowed_controls.find(before.front()) != std::string_view::npos)) {
      shown += before.substr(0, before.size() - text.size());
    } else if (code && *code >= 0x80) {
      shown += fmt::format("\\u{:04x}", static_cast<unsigned>(*code));
    } else {
      shown += fmt::format("\\x{:02x}", static_cast<unsigned char>(before.front()));
    }
  }
  return shown;
}

std::string decode_text(std::string_view bytes) {
  const bool big_endian = bytes.starts_with("\xFE\xFF") || (bytes.size() > 1 && bytes[0] == 0 && bytes[1] != 0);
  const bool little_endian = bytes.starts_with("\xFF\xFE") || (bytes.size() > 1 && bytes[0] != 0 && bytes[1] == 0);
  auto text = big_endian || little_endian ? from_utf16(bytes, big_endian) : std::string(bytes);
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);

  std::size_t kept = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\r' && text[at + 1] == '\n') continue;
    text[kept++] = text[at] == '\r' ? '\n' : text[at];
  }
  text.resize(kept);

  for (std::string_view rest = text; !rest.empty();) {
    if (take_code_point(rest).value_or(0) != 0) continue;
    const auto line = 1 + std::ranges::count(std::string_view(text).substr(0, text.size() - rest.size()), '\n');
    throw usage_error(fmt::format("line {} is not UTF-8 text", line), "save the file as UTF-8");
  }
  return text;
}

}  // namespace train
