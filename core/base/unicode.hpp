#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace train {

// Removes the first character of `text`, which must not be empty. A byte that is not UTF-8 gives nothing.
std::optional<char32_t> take_code_point(std::string_view& text);
bool is_utf8(std::string_view text);
bool is_control(char32_t code);
bool has_control(std::string_view text);
std::size_t character_count(std::string_view text);
// How many columns of a terminal `text` fills.
std::size_t display_width(std::string_view text);
std::string first_characters(std::string_view text, std::size_t count);

// Spells out control characters and stray bytes, so that a terminal shows them and does not obey them.
std::string printable(std::string_view text, std::string_view allowed_controls = {});

// A text file's bytes as UTF-8 with \n line ends, whether saved with a BOM, CRLF or as UTF-16.
std::string decode_text(std::string_view bytes);

}  // namespace train
