#include "backends/local/transfers/log_keeper.hpp"

#include <fcntl.h>

#include "core/launcher/log_format.hpp"
#include "unit/support/fakes.hpp"
#include "unit/support/sandbox.hpp"
#include "unit/support/testing.hpp"

namespace train {
namespace {

struct LogKeeperFixture : FakeWorld {
  void keep(const std::string& entries) {
    File::open_with(log, O_WRONLY | O_APPEND).write(entries);
    keeper.catch_up([] {});
  }

  // With "#" for the start of a note, and "|" for a soft break.
  static std::string kept(const std::string& file) {
    return replace_all(replace_all(read_file("kept/" + file), kLogNotePrefix, "#"), kSoftBreak, "|");
  }

  Sandbox sandbox;
  std::string log = sandbox.write("log", "");
  local::LogKeeper keeper{std::make_shared<const File>(File::open(log)), context.stores.open({}), {.path = "kept"}};
};

}  // namespace

TEST_CASE_METHOD(LogKeeperFixture, "a local log is kept by replica and attempt, with its times, gaps and ends") {
  keep(
      "start:chief-0:60\nstart:ps-0:60\n"
      "1970-01-01T00:01:01.1Z chief-0 one\n"
      "1970-01-01T00:01:01.2Z+ chief-0 long\n"
      "1970-01-01T00:01:02Z chief-0  line\n"
      "gap:chief-0:12\nend:chief-0:7\nend:ps-0:143\n"
      "1970-01-01T00:01:02Z train chief-0 exited with code 7; restart 1 of 1\n"
      "start:chief-0:62\n"
      "1970-01-01T00:01:03Z chief-0 \x1etrain: end 0\n");

  CHECK(list_folder("kept") == Strings{"chief-0", "ps-0"});
  CHECK(kept("chief-0/60-0001/000001.log") == "#format 1\n#time 61\none\nlong|\n#time 62\n line\n#gap 12\n#end 7\n");
  CHECK(kept("ps-0/60-0001/000001.log") == "#format 1\n#end 143\n");
  CHECK(kept("chief-0/62-0002/000001.log") == "#format 1\n#time 63\n\x1e|\ntrain: end 0\n");
}

TEST_CASE_METHOD(LogKeeperFixture, "a kept local log's last file grows until it is full") {
  const std::string start = "1970-01-01T00:01:00Z chief-0 ";
  keep(start + "one\n");
  keep(start + std::string(300'000, 'x') + "\n");
  keep(start + "three\n" + start + "unfin");

  CHECK(kept("chief-0/60-0001/000001.log").starts_with("#format 1\n#time 60\none\nxxx"));
  CHECK(kept("chief-0/60-0001/000002.log") == "three\n");
}

TEST_CASE_METHOD(LogKeeperFixture, "a local log is kept whole and once after its store has failed") {
  sandbox.write("kept", "a file in the way");
  CHECK_THROWS_AS(keep("start:chief-0:60\n1970-01-01T00:01:00Z chief-0 one\n"), Error);
  remove_tree("kept");
  keep("end:chief-0:0\n");

  CHECK(kept("chief-0/60-0001/000001.log") == "#format 1\n#time 60\none\n#end 0\n");
}

}  // namespace train
