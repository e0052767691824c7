#include "backends/common/azure/log_files.hpp"

#include "unit/backends/common/azure/fake_azure.hpp"
#include "unit/support/testing.hpp"

namespace train {
namespace {

struct LogFilesTest : FakeWorld {
  std::vector<azure::LogFile> files{{.name = "0.txt", .replica = "chief-0", .url = "https://logs.test/0?sig=s"}};

  std::unique_ptr<LogReader> open(const LogQuery& query = {}) {
    return azure::read_log_files(context, query, [this] { return files; });
  }
  void reply_with_range(const std::string& bytes) { transport.reply({.status = 206, .body = bytes}); }
};

}  // namespace

TEST_CASE_METHOD(LogFilesTest, "a log file is read on from where it ended, and an unfinished line waits") {
  const auto reader = open();
  reply_with_range("one\ntw");
  reply_with_range("o\nthr");
  transport.reply({.status = 416});

  CHECK(read_labelled_lines(*reader, false) == Strings{"chief-0: one"});
  CHECK(read_labelled_lines(*reader, false) == Strings{"chief-0: two"});
  CHECK(read_labelled_lines(*reader, true) == Strings{"chief-0: thr"});
  CHECK(transport.requests().at(1).headers == StringMap{{"range", "bytes=6-4194309"}});
}

TEST_CASE_METHOD(LogFilesTest, "a long log file is read in chunks until one is short") {
  reply_with_range(std::string(4 * kMiB - 1, 'x') + "\n");
  reply_with_range("end\n");

  const auto lines = read_labelled_lines(*open());
  CHECK(lines.back() == "chief-0: end");
  CHECK(transport.requests().at(1).headers.at("range").starts_with("bytes=4194304-"));
}

TEST_CASE_METHOD(LogFilesTest, "a server that ignores ranges repeats no log line") {
  const auto reader = open();
  for (const auto* whole_file : {"one\n", "one\ntwo\n", "o"}) transport.reply({.status = 200, .body = whole_file});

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

  CHECK(read_labelled_lines(*reader).empty());
  CHECK(refusal([&] { read_labelled_lines(*reader); }) == "cannot read the log 0.txt: expired (HTTP 403)");
}

TEST_CASE_METHOD(LogFilesTest, "--since on log files is answered with a warning") {
  open({.since = clock.now()});
  CHECK(reporter.lines == Strings{"--since has no effect: this service's logs have no timestamps"});
}

}  // namespace train
