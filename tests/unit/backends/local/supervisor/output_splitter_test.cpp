#include "backends/local/supervisor/output_splitter.hpp"

#include "core/base/redaction.hpp"
#include "core/launcher/log_format.hpp"
#include "unit/support/fake_service.hpp"
#include "unit/support/testing.hpp"

namespace train {
namespace {

// The entries for output that pauses after each of `writes`, with "|" for a soft break.
Strings entries_with_pauses(const Strings& writes) {
  FakeClock clock;
  local::OutputSplitter splitter(clock);
  Strings entries;
  const auto add = [&](const std::vector<local::LinePart>& parts) {
    for (const auto& part : parts) entries.push_back(replace_all(part.text, kSoftBreak, "|"));
  };

  for (const auto& bytes : writes) {
    add(splitter.feed(bytes));
    clock.advance(local::OutputSplitter::kMaxDelay);
    add(splitter.take_overdue());
  }
  add(splitter.finish());
  return entries;
}

}  // namespace

TEST_CASE("a local replica's unfinished line is logged after a pause, up to its last word") {
  CHECK(entries_with_pauses({"one\n\r1/2 [?it/s]", "\r2/2 loss=0.5]", "\n"}) ==
        Strings{"one", "\r1/2 [?it/s]|", "\r2/2 loss=0.5]|", ""});
  CHECK(entries_with_pauses({"Continue?"}) == Strings{"Continue?|", ""});
}

TEST_CASE("a pause in a local replica's output splits no secret, URL or character") {
  register_secret("Zq7-paused-token");

  CHECK(entries_with_pauses({"is Zq7-pa", "used", "-token!\n"}) == Strings{"is |", "***!"});
  CHECK(entries_with_pauses({"is Zq7-pa"}) == Strings{"is |", "Zq7-pa"});
  CHECK(entries_with_pauses({"to https:", "//me:hun", "ter2@host/\n"}) == Strings{"to |", "https://me:***@host/"});
  CHECK(entries_with_pauses({"# \xe2\x96", "\x88\n"}) == Strings{"# |", "\xe2\x96\x88"});
}

TEST_CASE("a fast progress bar adds two entries a second to a local log") {
  FakeClock clock;
  local::OutputSplitter splitter(clock);
  std::size_t entries = 0;
  for (int redraw = 0; redraw < 3010; ++redraw) {
    entries += splitter.feed("\r50%").size();
    clock.advance(Milliseconds(1));
    entries += splitter.take_overdue().size();
  }
  CHECK(entries == 6);
}

}  // namespace train
