#include "backends/local/state/log_file.hpp"

#include <sys/resource.h>

#include <csignal>

#include "backends/local/state/open_job.hpp"
#include "backends/local/supervisor/log_writer.hpp"
#include "unit/support/fake_service.hpp"
#include "unit/support/sandbox.hpp"
#include "unit/support/testing.hpp"

namespace train {
namespace {

std::unique_ptr<LogReader> reader_of(const Path& path) {
  return local::read_log_file(std::make_shared<const File>(File::open(path)));
}

// Keeps "REPLICA: TEXT", with "..." after a part that continues.
struct RecordedParts : LogSink {
  void write(const LogLine& line) override {
    parts.push_back(std::string(line.replica) + ": " + std::string(line.text) + (line.continues ? "..." : ""));
  }

  Strings parts;
};

struct LocalLogFixture : FakeWorld {
  LocalLogFixture() { local::create_log_gaps_file(folder.log_gaps(), 2); }

  // As on a disk that has only `room` bytes left for the log.
  void write_with_room(local::LogWriter& writer, rlim_t room, std::vector<local::LinePart> parts) const {
    rlimit usual{};
    getrlimit(RLIMIT_FSIZE, &usual);
    const rlimit lowered{.rlim_cur = File::open(log).size() + room, .rlim_max = usual.rlim_max};
    const auto handler = std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &lowered);
    writer.write("chief-0", clock.now(), std::move(parts));
    setrlimit(RLIMIT_FSIZE, &usual);
    std::signal(SIGXFSZ, handler);
  }

  std::unique_ptr<LogReader> open_logs(const LogQuery& query = {}) {
    return local::OpenJob(folder, {}).open_logs(query, reporter);
  }

  Sandbox sandbox;
  local::JobFolder folder{sandbox.path()};
  std::string log = sandbox.write("log", "");
  RecordedParts sink;
};

}  // namespace

TEST_CASE("a local log entry is the time, the replica and the text") {
  const auto time = FakeClock().now() + std::chrono::nanoseconds(407'344'458);
  CHECK(local::log_entry({.replica = "chief-0", .time = time, .text = " two  words"}) ==
        "2026-01-01T00:00:00.407344458Z chief-0  two  words\n");
  CHECK(local::log_entry({.replica = "ps-0", .time = time, .text = "a", .continues = true}) ==
        "2026-01-01T00:00:00.407344458Z+ ps-0 a\n");
}

TEST_CASE("a local log is read as it grows, a whole entry at a time") {
  const Sandbox sandbox;
  const std::string start = "2026-01-01T00:00:00Z chief-0  indented\ndamaged\n2026-01-01T00:00:01Z worker-0 ha";
  const auto reader = reader_of(sandbox.write("log", start));
  RecordedLog sink;
  reader->read(sink, false);
  CHECK(sink.lines == Strings{"chief-0:  indented"});

  sandbox.write("log", start + "lf\n");
  reader->read(sink, true);
  CHECK(sink.lines == Strings{"chief-0:  indented", "worker-0: half"});
}

TEST_CASE_METHOD(LocalLogFixture, "a local log entry that is taken back is never shown") {
  const auto reader = reader_of(sandbox.write("log", "T chief-0 one\nT chief-0 tor"));
  reader->read(sink, false);
  sandbox.write("log", "T chief-0 one\nT chief-0 three\n");
  reader->read(sink, true);
  CHECK(sink.parts == Strings{"chief-0: one", "chief-0: three"});
}

TEST_CASE_METHOD(LocalLogFixture, "a local log entry may be longer than one read") {
  const std::string text(3'000'000, 'x');
  reader_of(sandbox.write("log", "T chief-0 " + text + "\nT chief-0 next\n"))->read(sink, false);
  const bool is_whole = sink.parts == Strings{"chief-0: " + text, "chief-0: next"};  // too long to print
  CHECK(is_whole);
}

TEST_CASE_METHOD(LocalLogFixture, "the parts of a long local line are marked, and the last read ends an open one") {
  const auto reader = reader_of(sandbox.write("log", "T+ chief-0 a\nT+ ps-0 b\nT chief-0 c\n"));
  reader->read(sink, false);
  CHECK(sink.parts == Strings{"chief-0: a...", "ps-0: b...", "chief-0: c"});
  reader->read(sink, true);
  CHECK(sink.parts == Strings{"chief-0: a...", "ps-0: b...", "chief-0: c", "ps-0: "});
}

TEST_CASE_METHOD(LocalLogFixture,
                 "local lines that cannot be written are reported, at once and with their final count") {
  local::LogWriter writer(folder);
  const auto reader = open_logs();
  write_with_room(writer, 60, {{"one"}, {"two"}, {"three"}});
  reader->read(sink, false);
  write_with_room(writer, 0, {{"four"}});
  reader->read(sink, false);
  writer.write("chief-0", clock.now(), {{"five"}});
  reader->read(sink, true);

  CHECK(sink.parts == Strings{"chief-0: one", "chief-0: five"});
  CHECK(reporter.lines ==
        Strings{"the log of chief-0 is missing 2 lines so far, which could not be written: File too large",
                "the log of chief-0 is missing 3 lines, which could not be written: File too large"});

  reporter.lines.clear();
  open_logs({.replicas = {"worker"}})->read(sink, true);
  CHECK(reporter.lines.empty());
}

TEST_CASE_METHOD(LocalLogFixture, "a long local line that loses a part ends there, and is not joined to the next") {
  local::LogWriter writer(folder);
  writer.write("chief-0", clock.now(), {{"start", true}});
  write_with_room(writer, 10, {{"lost", true}});
  writer.write("chief-0", clock.now(), {{"after the hole", true}});
  writer.write("chief-0", clock.now(), {{"end"}, {"next"}});
  open_logs()->read(sink, true);

  CHECK(sink.parts == Strings{"chief-0: start...", "chief-0: ", "chief-0: next"});
  CHECK(reporter.lines == Strings{"the log of chief-0 is missing 1 line, which could not be written: File too large"});
}

TEST_CASE_METHOD(LocalLogFixture, "one attempt is read from a local log, as version 0.1.0 wrote it too") {
  sandbox.write("log",
                "T chief-0 one; restart 1 of 2\n"
                "T train chief-0 exited with code 3; restart 1 of 2\n"
                "T chief-0 two\n"
                "T train chief-0 exited with code 3; restart 2 of 2\n"
                "T chief-0 three\n");
  open_logs({.attempt = 2})->read(sink, true);
  CHECK(sink.parts == Strings{"chief-0: two", "train: chief-0 exited with code 3; restart 2 of 2"});
}

TEST_CASE_METHOD(LocalLogFixture, "a local log that is kept says where bytes were lost, and readers skip that") {
  local::LogWriter writer(folder, /*with_events=*/true);
  writer.write("chief-0", clock.now(), {{"one"}});
  write_with_room(writer, 0, {{"two"}, {"three"}});
  writer.note_end("chief-0", 7);
  open_logs()->read(sink, true);

  CHECK(read_file(log).ends_with(" one\ngap:chief-0:10\nend:chief-0:7\n"));
  CHECK(sink.parts == Strings{"chief-0: one"});
}

}  // namespace train
