#pragma once

#include <string>
#include <string_view>

// From the bytes of a file to text.
namespace train {

struct Utf8Conversion {
  // Without the byte order mark. Bytes that needed no conversion are passed on unchecked.
  std::string text;
  bool had_byte_order_mark = false;
  // Whether the mark named an encoding other than UTF-8, such as PowerShell's UTF-16.
  bool was_converted = false;
  // Whether the bytes are not valid in that encoding. `text` is then empty.
  bool failed = false;
};

// The one place where an encoding is recognised and converted. ICU does both.
Utf8Conversion convert_to_utf8(std::string_view bytes);

// Turns CRLF and CR into \n.
std::string with_unix_line_ends(std::string_view text);

// What to do with bytes that are not UTF-8, such as a Latin-1 letter.
enum class StrayBytes { refuse, keep };

// A text file's bytes as UTF-8 with \n line ends. Throws for bytes that are not text.
std::string decode_text(std::string_view bytes, StrayBytes stray_bytes = StrayBytes::refuse);

}  // namespace train
