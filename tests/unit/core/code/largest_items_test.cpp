#include "core/code/largest_items.hpp"

#include "core/base/units.hpp"
#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("large code is answered with its three largest items") {
  const auto notes_on = [](const CodeFiles& files) {
    Notices notices;
    note_largest_items(files, notices);
    Recorder recorder;
    notices.flush(recorder, false);
    return recorder.lines;
  };
  CHECK(notes_on({{"a.bin", {.size = 50 * kMiB}}}).empty());

  const auto notes = notes_on({{"a.py", {.size = 1}},
                               {"b.bin", {.size = 2 * kMiB}},
                               {"data/1", {.size = 20 * kMiB}},
                               {"data/2/3", {.size = 20 * kMiB}},
                               {"model.pt", {.size = 30 * kMiB}}});
  REQUIRE(notes.size() == 1);
  CHECK(contains(notes[0], "are data (40.0 MiB), model.pt (30.0 MiB), b.bin (2.0 MiB);"));
}

}  // namespace train
