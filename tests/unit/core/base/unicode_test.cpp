#include "core/base/unicode.hpp"

#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("control characters and stray bytes are escaped") {
  CHECK(printable("a\x1b[2J\xff\u009b\u00e9") == "a\\x1b[2J\\xff\\u009b\u00e9");
  CHECK(printable("a\tb\n", "\t") == "a\tb\\x0a");
  CHECK(has_control("a\xff"));
  CHECK_FALSE(has_control("caf\u00e9"));
}

TEST_CASE("malformed UTF-8 is recognised") {
  // Cut short, overlong, a surrogate, and past U+10FFFF.
  for (const char* bytes : {"\xE2\x82", "\xC0\xAF", "\xED\xA0\x80", "\xF4\x90\x80\x80"}) {
    CHECK_FALSE(is_utf8(bytes));
    CHECK(character_count(bytes) == std::string_view(bytes).size());
  }
  CHECK(is_utf8("\U0001F600"));
}

TEST_CASE("text is cut between characters") { CHECK(first_characters("\u00e9\u65e5x", 2) == "\u00e9\u65e5"); }

TEST_CASE("a wide character fills two columns, and a combining one none") {
  const std::map<std::string, std::size_t> rows{
      {"", 0}, {"abc", 3}, {"\u65e5\u672c", 4}, {"e\u0301", 1}, {"\U0001F600", 2}};
  for (const auto& [text, width] : rows) CHECK(display_width(text) == width);
}

}  // namespace train
