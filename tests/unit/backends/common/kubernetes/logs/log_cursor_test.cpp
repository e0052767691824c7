#include "backends/common/kubernetes/logs/log_cursor.hpp"

#include "unit/backends/common/kubernetes/mock_cluster.hpp"
#include "unit/support/testing.hpp"

namespace train::k8s::mock {
namespace {

// Keeps the texts of lines, with their parts joined.
struct LineJoiner : LogSink {
  void write(const LogLine& line) override {
    if (!is_open) lines.emplace_back();
    lines.back() += line.text;
    is_open = line.continues;
    longest_part = std::max(longest_part, line.text.size());
  }

  Strings lines;
  bool is_open = false;
  std::size_t longest_part = 0;
};

std::string rotation_warning(const std::string& when) {
  return "part of the log of r may be missing " + when + ": its node rotated the log, and serves only the newest file";
}

struct CursorReader {
  explicit CursorReader(const LogQuery& query = {}) : cursor("r", query, clock, reporter) {}

  // One request for `log`, whose connection breaks after `limit` bytes. Returns its query.
  StringMap read(const Strings& log, std::size_t limit = std::string::npos) {
    constexpr std::size_t kChunkSize = 65'536;
    auto query = cursor.begin_request("main", true);
    const auto reply = log_reply(log, query).substr(0, limit);
    for (std::size_t start = 0; start < reply.size(); start += kChunkSize) {
      cursor.feed(std::string_view(reply).substr(start, kChunkSize), sink);
    }
    if (limit == std::string::npos) cursor.end_reply();
    return query;
  }
  void count_from_end(const Strings& log) {
    cursor.count_from_end([&](std::int64_t lines) {
      return parse_time(cut(log_reply(log, {{"tailLines", std::to_string(lines)}}), " ").first);
    });
  }
  [[nodiscard]] std::string texts() const { return join(sink.lines, ","); }

  FakeClock clock;
  Recorder reporter;
  LogCursor cursor;
  LineJoiner sink;
};

TEST_CASE("a cursor's first request asks for what the user asked for") {
  CursorReader reader({.tail = 5, .since = parse_time("2026-01-01T00:00:07.5Z")});
  CHECK(reader.cursor.begin_request("main", true) == StringMap{{"container", "main"},
                                                               {"follow", "true"},
                                                               {"sinceTime", "2026-01-01T00:00:07Z"},
                                                               {"tailLines", "5"},
                                                               {"timestamps", "true"}});
}

TEST_CASE("wherever a connection breaks, each line of a log is delivered once") {
  const Strings log{log_line("01.0", "a"),    log_line("05.1", "same"), log_line("05.1", "same"),
                    log_line("05.1", "same"), log_line("06.0", "out"),  log_line("05.9", "late stderr"),
                    log_line("06.0", ""),     log_line("09.0", "z")};
  for (std::size_t limit = 0; limit <= join(log, "").size(); ++limit) {
    CAPTURE(limit);
    CursorReader reader;
    reader.read(log, limit);
    reader.read(log, limit);
    reader.read(log);
    CHECK(reader.texts() == "a,same,same,same,out,late stderr,,z");
    CHECK(reader.reporter.lines.empty());
  }
}

TEST_CASE("a cursor resumes a second before its newest line, and finds new lines of the same time") {
  Strings log{log_line("01.0", "a"), log_line("05.5", "b")};
  CursorReader reader;
  reader.read(log);
  log.push_back(log_line("05.5", "b"));

  CHECK(reader.read(log).at("sinceTime") == "2026-01-01T00:00:04Z");
  CHECK(reader.texts() == "a,b,b");
}

TEST_CASE("resuming after a tail brings neither the lines before it nor a new tail") {
  Strings log{log_line("05.1", "a"), log_line("05.2", "b"), log_line("05.3", "c")};
  CursorReader reader({.tail = 1});
  reader.read(log);
  append(log, {log_line("05.4", "d"), log_line("05.5", "e")});
  reader.read(log);
  CHECK(reader.texts() == "c,d,e");
}

TEST_CASE("a tail is resumed exactly, even if its lines share a time or are out of order") {
  Strings log{log_line("05.1", "a"), log_line("05.3", "b"), log_line("05.3", "c"), log_line("05.2", "d")};
  CursorReader reader({.tail = 2});
  reader.read(log);
  log.push_back(log_line("05.4", "e"));
  reader.read(log);
  CHECK(reader.texts() == "c,d,e");
}

TEST_CASE("lines written after an empty tail are not cut to a new tail") {
  const int tail = GENERATE(0, 1);
  Strings log;
  if (tail == 0) log.push_back(log_line("05.1", "old"));
  CursorReader reader({.tail = tail});
  reader.clock.advance(Seconds(6));
  reader.read(log);

  append(log, {log_line("07.1", "a"), log_line("07.2", "b")});
  reader.read(log);
  CHECK(reader.texts() == "a,b");
}

TEST_CASE("--since is exact, although the API takes whole seconds") {
  const Strings log{log_line("05.1", "a"), log_line("05.5", "b"), log_line("05.9", "c")};
  CursorReader reader({.since = parse_time("2026-01-01T00:00:05.5Z")});
  reader.read(log);
  reader.read(log);
  CHECK(reader.texts() == "b,c");
}

TEST_CASE("no new line is skipped when the repeats were lost to log rotation") {
  CursorReader reader;
  reader.read({log_line("05.1", "a"), log_line("05.2", "b"), log_line("05.3", "c")});
  reader.read({log_line("05.3", "c"), log_line("05.4", "d"), log_line("05.5", "e")});
  CHECK(reader.texts() == "a,b,c,d,e");
}

TEST_CASE("a line without a newline waits for its rest, or for the end of the log") {
  CursorReader reader;
  reader.cursor.begin_request("main", true);
  reader.cursor.feed("2026-01-01T00:00:01Z he", reader.sink);
  reader.cursor.feed("llo\n2026-01-01T00:00:02Z bye", reader.sink);
  CHECK(reader.texts() == "hello");

  reader.cursor.end_reply();
  reader.cursor.finish(reader.sink);
  CHECK(reader.texts() == "hello,bye");
}

TEST_CASE("a line without a timestamp is delivered, unless it is the kubelet's own error") {
  CursorReader reader;
  reader.read({log_line("01.0", "failed to converge"), "rest of it\n", "failed to create fsnotify watcher\n",
               "unable to retrieve container logs for containerd://1\n"});
  CHECK(reader.texts() == "failed to converge,rest of it");
}

TEST_CASE("counting from the end gets through a burst that is longer than a connection lasts") {
  Strings log;
  Strings expected;
  for (int index = 0; index < 300; ++index) {
    // All within one second, and three to each timestamp.
    log.push_back(log_line("05." + std::to_string(100 + index / 3), std::to_string(index)));
    expected.push_back(std::to_string(index));
  }
  constexpr std::size_t kConnectionBytes = 1500;

  CursorReader reader;
  reader.read(log, kConnectionBytes);
  const auto stalled_at = reader.cursor.progress().lines;
  reader.read(log, kConnectionBytes);
  REQUIRE(reader.cursor.progress().lines == stalled_at);

  reader.count_from_end(log);
  for (int request = 0; request < 30; ++request) reader.read(log, kConnectionBytes);
  CHECK(reader.texts() == join(expected, ","));
}

TEST_CASE("a rotation between two requests is reported once, and the new file is delivered") {
  CursorReader reader;
  reader.read({log_line("01.0", "a")});
  reader.read({});
  CHECK(reader.reporter.lines.empty());

  reader.read({log_line("30.0", "y")});
  reader.read({log_line("30.0", "y"), log_line("31.0", "z")});
  reader.cursor.finish_at_end_of_log(reader.sink);
  CHECK(reader.texts() == "a,y,z");
  CHECK(reader.reporter.lines == Strings{rotation_warning("between 2026-01-01T00:00:01Z and 2026-01-01T00:00:30Z")});
}

TEST_CASE("a rotation that leaves an empty file is reported at the end of the log") {
  CursorReader reader;
  reader.read({log_line("01.0", "a")});
  reader.read({});
  reader.cursor.finish_at_end_of_log(reader.sink);
  CHECK(reader.reporter.lines == Strings{rotation_warning("after 2026-01-01T00:00:01Z")});
}

TEST_CASE("a line that a rotation splits over two replies is delivered whole") {
  const Strings start = GENERATE(Strings{}, Strings{log_line("01.0", "a")});
  const std::string end = GENERATE("\n", "");
  auto old_file = start;
  old_file.emplace_back("2026-01-01T00:00:01.1Z hel");

  CursorReader reader;
  reader.read(old_file);
  reader.read({});
  reader.read({"2026-01-01T00:00:01.2Z lo" + end});
  reader.read({"2026-01-01T00:00:01.2Z lo" + end});
  reader.cursor.finish_at_end_of_log(reader.sink);
  CHECK(reader.texts() == (start.empty() ? "hello" : "a,hello"));
}

TEST_CASE("a reply that a proxy ends in mid-line is not taken for a rotation") {
  const Strings log{log_line("01.0", "first"), log_line("01.1", "second")};
  const auto whole = join(log, "");
  for (std::size_t limit = 0; limit < whole.size(); ++limit) {
    CAPTURE(limit);
    CursorReader reader;
    reader.read({whole.substr(0, limit)});
    reader.read(log);
    reader.cursor.finish_at_end_of_log(reader.sink);
    CHECK(reader.texts() == "first,second");
    CHECK(reader.reporter.lines.empty());
  }
}

TEST_CASE("a very long line comes in bounded parts, and once, wherever the connection breaks") {
  std::string long_text;
  for (int number = 0; long_text.size() < 3 * kMiB; ++number) long_text += std::to_string(number) + " ";
  const Strings log{log_line("01.0", "a"), log_line("01.1", long_text), log_line("01.2", "z")};

  CursorReader reader;
  for (const std::size_t limit : {kMiB / 2, 5 * kMiB / 2, 3 * kMiB / 2}) reader.read(log, limit);
  reader.read(log);
  const bool is_whole = reader.sink.lines == Strings{"a", long_text, "z"};
  CHECK(is_whole);
  CHECK(reader.sink.longest_part < 2 * kMiB);
  CHECK(reader.reporter.lines.empty());
}

TEST_CASE("a very long line whose end was rotated away is ended") {
  CursorReader reader;
  reader.read({log_line("01.0", std::string(3 * kMiB, '!'))}, 2 * kMiB);
  reader.read({log_line("02.0", "next")});
  REQUIRE(reader.sink.lines.size() == 2);
  CHECK(reader.sink.lines.back() == "next");
  CHECK(reader.reporter.lines.size() == 1);
}

TEST_CASE("a tail whose first request failed skips no line that was written since") {
  Strings log{log_line("01.0", "old")};
  CursorReader reader({.tail = 2});
  reader.clock.advance(Seconds(5));
  reader.read(log, 0);

  append(log, {log_line("06.0", "a"), log_line("07.0", "b"), log_line("08.0", "c")});
  reader.read(log);
  CHECK(reader.cursor.is_reply_unwanted());
  reader.read(log);
  CHECK(reader.texts() == "a,b,c");
}

TEST_CASE("a stream that is far behind and jumps ahead is suspect, and a file that it repeats is skipped") {
  CursorReader reader;
  reader.cursor.begin_request("main", true);
  reader.cursor.feed(log_line("00.5", "live"), reader.sink);
  reader.clock.advance(Seconds(40));
  reader.cursor.feed(log_line("15.0", "late"), reader.sink);
  CHECK(!reader.cursor.take_suspect_jump());

  const auto newest_file = log_line("35.0", "x") + log_line("36.0", "y");
  reader.cursor.feed(newest_file + newest_file + log_line("37.0", "z"), reader.sink);
  CHECK(reader.cursor.take_suspect_jump() == parse_time("2026-01-01T00:00:15Z"));
  CHECK(reader.texts() == "live,late,x,y,z");
}

}  // namespace
}  // namespace train::k8s::mock
