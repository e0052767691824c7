#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// UTF-8 text that may hold stray bytes, as logs and file names do. A stray byte counts as one character.
namespace train {

struct Character {
  // Nothing for a stray byte.
  std::optional<char32_t> code_point;
  std::string_view bytes;
};

// Removes the first character from `text`, which must not be empty.
Character take_character(std::string_view& text);

// One unit, or a surrogate pair.
std::vector<std::uint32_t> utf16_units(char32_t code_point);

bool is_utf8(std::string_view text);
// The C0 and C1 controls, DEL, and the bidirectional controls that make a terminal reorder text.
bool is_control(char32_t code_point);
// Whether `text` holds a control character or a stray byte.
bool has_control(std::string_view text);

std::size_t character_count(std::string_view text);
// How many columns of a terminal `text` fills: two for a wide character, none for a combining one.
std::size_t display_width(std::string_view text);
std::string first_characters(std::string_view text, std::size_t count);

// Escapes control characters and stray bytes, so that a terminal shows them and does not obey them.
std::string printable(std::string_view text, std::string_view allowed_controls = {});

}  // namespace train
