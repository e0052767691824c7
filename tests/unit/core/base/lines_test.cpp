#include "core/base/lines.hpp"

#include "core/base/redaction.hpp"
#include "core/base/unicode.hpp"
#include "unit/support/testing.hpp"

namespace train {
namespace {

// What a printer makes of `text`, when it arrives in chunks of that size.
std::string redacted_in_parts(std::string_view text, std::size_t chunk_size) {
  constexpr std::size_t kMaxLength = 8;
  std::string printed;
  const auto print = [&](std::string_view part, bool continues) {
    CHECK(is_utf8(part));
    printed += redact(part);
    if (!continues) printed += '\n';
  };

  LineSplitter splitter(kMaxLength);
  for (std::size_t start = 0; start < text.size(); start += chunk_size) {
    splitter.feed(text.substr(start, chunk_size), print);
  }
  splitter.finish(print);
  return printed;
}

TEST_CASE("lines are joined across chunks") {
  Strings lines;
  const auto collect = [&](std::string_view line) { lines.emplace_back(line); };
  LineSplitter splitter;
  for (const char* chunk : {"a\n\nb", "c\n123", "456", "7"}) splitter.feed(chunk, collect);
  splitter.finish(collect);
  CHECK(lines == Strings{"a", "", "bc", "1234567"});
}

TEST_CASE("an endless line is passed on in parts of a bounded size, of which only the last ends it") {
  constexpr std::size_t kChunkSize = 100'000;
  constexpr std::size_t kChunks = 40;
  std::size_t total = 0;
  int ends = 0;
  const auto count = [&](std::string_view text, bool continues) {
    CHECK(text.size() <= LineSplitter::kDefaultMaxLength + kChunkSize);
    total += text.size();
    if (!continues) ++ends;
  };

  LineSplitter splitter;
  for (std::size_t chunk = 0; chunk < kChunks; ++chunk) splitter.feed(std::string(kChunkSize, '!'), count);
  CHECK(ends == 0);
  splitter.finish(count);
  CHECK(ends == 1);
  CHECK(total == kChunks * kChunkSize);
}

TEST_CASE("wherever a long line is cut, its secrets are hidden and its other bytes are kept") {
  register_secret("split-me-not-71");
  const std::string text = "a long line, größer, with split-me-not-71 and https://h/f?sig=abcdefgh in it\n\nnext\n";
  for (std::size_t chunk_size = 1; chunk_size <= text.size(); ++chunk_size) {
    CAPTURE(chunk_size);
    CHECK(redacted_in_parts(text, chunk_size) ==
          "a long line, größer, with *** and https://h/f?sig=*** in it\n\nnext\n");
  }
}

}  // namespace
}  // namespace train
