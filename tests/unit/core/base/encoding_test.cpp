#include "core/base/encoding.hpp"

#include "unit/support/testing.hpp"

namespace train {

using namespace std::string_literals;

TEST_CASE("text reads the same however it was saved") {
  const Strings forms{
      "k\u00e9\n\U0001F600\n",
      "\xEF\xBB\xBFk\u00e9\r\n\U0001F600\r\n",
      "k\u00e9\r\U0001F600\r",
      "\xFF\xFEk\0\xE9\0\r\0\n\0\x3D\xD8\x00\xDE\r\0\n\0"s,  // PowerShell
      "\xFE\xFF\0k\0\xE9\0\n\xD8\x3D\xDE\x00\0\n"s,
  };
  for (const auto& bytes : forms) CHECK(decode_text(bytes) == "k\u00e9\n\U0001F600\n");
}

TEST_CASE("a file with no content but a byte order mark is empty") {
  for (const char* bytes : {"", "\xEF\xBB\xBF", "\xFF\xFE"}) CHECK(decode_text(bytes).empty());
}

TEST_CASE("bytes that are not text are refused") {
  const std::string damaged = "the file is not valid text: it is damaged or cut short";
  const StringMap rows{
      {"a\r\nb\r\ncaf\xE9\r\n", "line 3 is not UTF-8 text"},
      {"\xEF\xBB\xBF\n\xFF", "line 2 is not UTF-8 text"},
      {"\x1F\x8B\x08\0"s, "line 1 is not UTF-8 text"},
      {"k\0\n\0"s, "line 1 is not UTF-8 text"},  // UTF-16 with no byte order mark
      {"\xFF\xFEk\0\n\0\0\0"s, "line 2 is not UTF-8 text"},
      {"\xFF\xFEk\0\n"s, damaged},
      {"\xFF\xFE\x3D\xD8k\0"s, damaged},
  };
  for (const auto& row : rows) {
    CHECK(refusal([&] { decode_text(row.first); }) == row.second + " | save the file as UTF-8");
  }
}

TEST_CASE("stray bytes can be kept, but not NUL") {
  CHECK(decode_text("\xEF\xBB\xBF# donn\xE9\r\n", StrayBytes::keep) == "# donn\xE9\n");
  CHECK(contains(refusal([] { decode_text("*\0.\0o\0"s, StrayBytes::keep); }), "line 1 is not UTF-8 text"));
}

}  // namespace train
