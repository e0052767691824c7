#include "cli/output/log_printer.hpp"
#include "unit/support/testing.hpp"

namespace train::cli {

TEST_CASE("a log line may colour a terminal, and do nothing else to it") {
  CHECK(with_colours_only("50%\r60%") == "50%\r60%");
  CHECK(with_colours_only("\x1b[1;31mred") == "\x1b[1;31mred\x1b[0m");
  CHECK(with_colours_only("\x1b[2Jclear") == "\\x1b[2Jclear");
  CHECK(with_colours_only("\x1b]0;title\a") == "\\x1b]0;title\\x07");
  CHECK(with_colours_only("cut\x1b[") == "cut\\x1b[");
}

}  // namespace train::cli
