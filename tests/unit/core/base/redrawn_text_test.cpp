#include "core/base/redrawn_text.hpp"

#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("a redrawn line ends as its last frame, and any other stays as it is") {
  CHECK(last_frame("\r 10%\r 50%\r100%") == "100%");
  CHECK(last_frame("step 1\rstep 2\r") == "step 2");
  CHECK(last_frame("\r50%\r     \rdone") == "done");
  CHECK(last_frame("1/2\b\b\b\r2/2") == "2/2");
  CHECK(last_frame("wait é\b/\b-") == "wait -");
  CHECK(last_frame("\x1b[?25l\r\x1b[2K\x1b[32m1\r\x1b[2K\x1b[32m2\x1b[?25h") == "\x1b[32m2");

  for (const auto* line : {"plain  ", "windows\r", "a\rb", "\x1b[31mred\x1b[0m", "\r"}) CHECK(last_frame(line) == line);
}

TEST_CASE("nested bars stay unfinished until a line ends below them") {
  RedrawnRows screen;
  screen.write("\rinner 1\x1b[A");
  CHECK(screen.end_line().empty());
  screen.write("\rinner 2\x1b[A\router 1");
  CHECK(screen.rows() == Strings{"outer 1", "inner 2"});
  CHECK(screen.end_line().empty());

  screen.write("\r       \x1b[A\router 2");
  CHECK(screen.end_line().empty());
  screen.write("done");
  CHECK(screen.end_line() == Strings{"outer 2", "done"});
  CHECK(screen.is_clear());
}

}  // namespace train
