#include "core/base/lines.hpp"

#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("lines are joined across chunks, and an overlong one is passed on in parts") {
  Strings lines;
  const auto collect = [&](std::string_view line) { lines.emplace_back(line); };
  LineSplitter splitter(4);
  for (const char* chunk : {"a\n\nb", "c\n123", "456", "7"}) splitter.feed(chunk, collect);
  splitter.finish(collect);
  CHECK(lines == Strings{"a", "", "bc", "123456", "7"});
}

}  // namespace train
