#include "core/base/unicode.hpp"

#include <fmt/format.h>
#include <unistr.h>
#include <uniwidth.h>

#include <cstdint>

namespace train {
namespace {

constexpr char32_t kLastAscii = 0x7F;

const std::uint8_t* code_units(std::string_view text) { return reinterpret_cast<const std::uint8_t*>(text.data()); }

// "\x1b" for a single byte, "\u009b" for a longer character.
std::string escaped(const Character& character) {
  if (character.code_point && *character.code_point > kLastAscii) {
    return fmt::format("\\u{:04x}", static_cast<unsigned>(*character.code_point));
  }
  return fmt::format("\\x{:02x}", static_cast<unsigned char>(character.bytes.front()));
}

bool is_printable(const Character& character) { return character.code_point && !is_control(*character.code_point); }

}  // namespace

Character take_character(std::string_view& text) {
  Character character{.bytes = text.substr(0, 1)};
  ucs4_t code_point = code_units(text)[0];
  // Every log line passes through here, so ASCII skips the library call.
  const int size = code_point <= kLastAscii ? 1 : u8_mbtoucr(&code_point, code_units(text), text.size());
  if (size > 0) character = {.code_point = code_point, .bytes = text.substr(0, static_cast<std::size_t>(size))};
  text.remove_prefix(character.bytes.size());
  return character;
}

std::vector<std::uint32_t> utf16_units(char32_t code_point) {
  constexpr std::uint32_t kFirstPair = 0x10000;
  if (code_point < kFirstPair) return {code_point};
  const std::uint32_t offset = code_point - kFirstPair;
  return {0xD800 + (offset >> 10U), 0xDC00 + (offset & 0x3FFU)};
}

bool is_utf8(std::string_view text) { return text.empty() || u8_check(code_units(text), text.size()) == nullptr; }

bool is_control(char32_t code_point) {
  const bool is_c0 = code_point < 0x20;
  const bool is_del_or_c1 = code_point >= 0x7F && code_point <= 0x9F;
  const bool is_bidi_override = code_point >= 0x202A && code_point <= 0x202E;
  const bool is_bidi_isolate = code_point >= 0x2066 && code_point <= 0x2069;
  return is_c0 || is_del_or_c1 || is_bidi_override || is_bidi_isolate;
}

bool has_control(std::string_view text) {
  while (!text.empty()) {
    const auto character = take_character(text);
    if (!is_printable(character)) return true;
  }
  return false;
}

std::size_t character_count(std::string_view text) {
  std::size_t count = 0;
  while (!text.empty()) {
    take_character(text);
    ++count;
  }
  return count;
}

std::size_t display_width(std::string_view text) {
  return static_cast<std::size_t>(u8_width(code_units(text), text.size(), "UTF-8"));
}

std::string first_characters(std::string_view text, std::size_t count) {
  auto rest = text;
  for (std::size_t taken = 0; taken < count && !rest.empty(); ++taken) take_character(rest);
  return std::string(text.substr(0, text.size() - rest.size()));
}

std::string printable(std::string_view text, std::string_view allowed_controls) {
  std::string shown;
  shown.reserve(text.size());
  while (!text.empty()) {
    const auto character = take_character(text);
    if (is_printable(character) || allowed_controls.find(character.bytes) != std::string_view::npos) {
      shown += character.bytes;
    } else {
      shown += escaped(character);
    }
  }
  return shown;
}

}  // namespace train
