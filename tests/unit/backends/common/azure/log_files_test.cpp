#include "backends/common/azure/log_files.hpp"

#include "unit/backends/common/azure/fake_azure.hpp"
#include "unit/support/fake_service.hpp"
#include "unit/support/testing.hpp"

namespace train {
namespace {

struct LogFilesTest : FakeWorld {
  std::vector<azure::LogFile> files{{.name = "0.txt", .replica = "chief-0", .url = "https://logs.test/0?sig=s"}};

  std::unique_ptr<LogReader> open(const LogQuery& query = {}) {
    return azure::read_log_files(context, query, [this] { return files; });
  }
  void reply_with_range(const std::string& bytes) { transport.reply({.status = 206, .body = bytes}); }
  // Answers as Azure Storage does, for a file that holds `content` at the time.
  void serve(std::string text) {
    content = std::move(text);
    transport.otherwise([this](const SentRequest& request) {
      const auto [first, last] = cut(cut(request.headers.at("range"), "=").second, "-");
      const auto offset = to_integer(first).value_or(0);
      if (offset >= std::ssize(content)) return Response{.status = 416};
      const auto body = content.substr(offset, to_integer(last).value_or(0) + 1 - offset);
      bytes_served += body.size();
      return Response{
          .status = 206, .headers = {{"content-range", "bytes 0-0/" + std::to_string(content.size())}}, .body = body};
    });
  }

  std::string content;
  std::size_t bytes_served = 0;
};

}  // namespace

TEST_CASE_METHOD(LogFilesTest, "a log file is read on from where it ended, and an unfinished line waits") {
  const auto reader = open();
  const std::string first(100, '1');
  serve(first + "\ntw");
  CHECK(read_labelled_lines(*reader, false) == Strings{"chief-0: " + first});
  content += "o\nthr";
  CHECK(read_labelled_lines(*reader, false) == Strings{"chief-0: two"});
  CHECK(read_labelled_lines(*reader, true) == Strings{"chief-0: thr"});
  CHECK(transport.requests().at(1).headers == StringMap{{"range", "bytes=71-4194374"}});
  CHECK(reporter.lines.empty());
}

TEST_CASE_METHOD(LogFilesTest, "a long log file is read in chunks until one is short") {
  serve(std::string(4 * kMiB - 1, 'x') + "\nend\n");
  CHECK(read_labelled_lines(*open()).back() == "chief-0: end");
  CHECK(transport.requests().size() == 2);
}

TEST_CASE_METHOD(LogFilesTest, "a server that ignores ranges repeats no log line") {
  const auto reader = open();
  for (const auto* whole_file : {"one\n", "one\ntwo\n", "one\ntwo\n"})
    transport.reply({.status = 200, .body = whole_file});

  CHECK(read_labelled_lines(*reader) == Strings{"chief-0: one"});
  CHECK(read_labelled_lines(*reader) == Strings{"chief-0: two"});
  CHECK(read_labelled_lines(*reader).empty());
}

TEST_CASE_METHOD(LogFilesTest, "a log file that appears later is read, and one of another replica is not fetched") {
  const auto reader = open({.replicas = {"worker"}});
  CHECK(read_labelled_lines(*reader).empty());

  files.push_back({.name = "1.txt", .replica = "worker-0", .url = "https://logs.test/1"});
  reply_with_range("hello\n");
  CHECK(read_labelled_lines(*reader) == Strings{"worker-0: hello"});
  CHECK(transport.requests().size() == 1);
}

TEST_CASE_METHOD(LogFilesTest, "a log file that is not written yet is empty, and one that is refused is an error") {
  const auto reader = open();
  transport.reply({.status = 404});
  transport.reply({.status = 403, .body = "expired"});

  CHECK(read_labelled_lines(*reader, false).empty());
  CHECK(refusal([&] { read_labelled_lines(*reader); }) == "cannot read the log 0.txt: expired (HTTP 403)");
}

TEST_CASE_METHOD(LogFilesTest, "the last read of a log file outlasts a passing 404, and reports a lasting one") {
  transport.reply({.status = 404});
  reply_with_range("one\n");
  CHECK(read_labelled_lines(*open(), true) == Strings{"chief-0: one"});
  CHECK(reporter.lines.empty());

  transport.otherwise([](const SentRequest&) { return Response{.status = 404}; });
  CHECK(read_labelled_lines(*open(), true).empty());
  CHECK(reporter.lines == Strings{"part of the log of chief-0 may be missing: its file is not found"});
}

TEST_CASE_METHOD(LogFilesTest, "a log file that stays unavailable is reported with its replica") {
  transport.otherwise([](const SentRequest&) { return Response{.status = 503}; });
  RecordedLog sink;
  CHECK_THROWS(read_once(*open(), sink, true));
  CHECK(reporter.lines == Strings{"part of the log of chief-0 may be missing: it could not be read to its end"});
}

TEST_CASE_METHOD(LogFilesTest, "a log file that is replaced is reported, and read from its start") {
  const std::string replacement = GENERATE("new", "a new and longer attempt");
  const auto reader = open();
  serve("old attempt\n");
  read_labelled_lines(*reader, false);

  content = replacement + "\n";
  CHECK(read_labelled_lines(*reader, false) == Strings{"chief-0: " + replacement});
  CHECK(reporter.lines ==
        Strings{"part of the log of chief-0 may be missing: its file was replaced, and is read again from its start"});
}

TEST_CASE_METHOD(LogFilesTest, "the end of a long log file is read without the rest") {
  serve(std::string(2 * kMiB, '\n') + "one\ntwo\nthree\n");
  CHECK(read_labelled_lines(*open({.tail = 2})) == Strings{"chief-0: two", "chief-0: three"});
  CHECK(read_labelled_lines(*azure::read_log_file_ends(context, [this] { return files; })).back() == "chief-0: three");
  CHECK(bytes_served < 256 * kKiB);
}

TEST_CASE_METHOD(LogFilesTest, "--since on log files is answered with a warning") {
  open({.since = clock.now()});
  CHECK(reporter.lines == Strings{"--since has no effect: this service's logs have no timestamps"});
}

}  // namespace train
