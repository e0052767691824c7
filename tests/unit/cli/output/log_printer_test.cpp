#include "cli/output/log_printer.hpp"

#include "cli/output/live_lines.hpp"
#include "unit/support/fakes.hpp"
#include "unit/support/testing.hpp"

namespace train::cli {

TEST_CASE("a log line may colour a terminal, and do nothing else to it") {
  CHECK(with_colours_only("50%\r60%") == "50%\r60%");
  CHECK(with_colours_only("\x1b[1;31mred") == "\x1b[1;31mred\x1b[0m");
  CHECK(with_colours_only("\x1b[2Jclear") == "\\x1b[2Jclear");
  CHECK(with_colours_only("\x1b]0;title\a") == "\\x1b]0;title\\x07");
  CHECK(with_colours_only("cut\x1b[") == "cut\\x1b[");
}

TEST_CASE("a bar's lines are cut to the terminal, whatever their colours and the width of their characters") {
  CHECK(cut_to_width("\x1b[32m訓練中です", 5) == "\x1b[32m訓練\x1b[0m");
  CHECK(draw_live_lines({"0123456789", "b"}, {.columns = 6, .rows = 24}) == "01234\r\nb\x1b[1A\r");
  CHECK(draw_live_lines({"a", "b", "c", "d"}, {.columns = 80, .rows = 3}) == "a\r\n... and 3 more\x1b[1A\r");
}

namespace {

struct PrinterToFile {
  void preview(std::string_view text) {
    printer.preview({.replica = "a", .text = text});
    printer.flush();
  }
  void write(std::string_view replica, std::string_view text) {
    printer.write({.replica = replica, .text = text});
    printer.flush();
  }
  [[nodiscard]] std::string written() const { return file.read_at(0, file.size()); }

  File file = File::temporary();
  Terminal terminal{file.descriptor(), file.descriptor()};
  FakeClock clock;
  LogPrinter printer{terminal, clock, {}};
};

TEST_CASE_METHOD(PrinterToFile, "a file gets a bar's first frame, one now and then, and the last") {
  preview("\r1");
  preview("\r1\r2");
  clock.advance(Seconds(10));
  preview("\r1\r2\r3");
  preview("\r1\r2\r3\r4");
  write("a", "\r1\r2\r3\r4\r5");
  CHECK(written() == "[a] 1\n[a] 3\n[a] 5\n");
}

TEST_CASE_METHOD(PrinterToFile, "an ordinary line that pauses reaches a file at once, and is not repeated") {
  preview("loading");
  CHECK(written() == "[a] loading");
  write("a", "loading done\r");
  CHECK(written() == "[a] loading done\r\n");
}

TEST_CASE_METHOD(PrinterToFile, "no line or message gets into one that has paused") {
  preview("loading");
  terminal.note("note");
  write("b", "other");
  write("a", "loading done");
  CHECK(written() == "[a] loading\nnote\n[b] other\n[a] loading done\n");
}

}  // namespace
}  // namespace train::cli
