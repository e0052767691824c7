#include "core/submit/job_logs.hpp"

#include <fmt/format.h>

#include "core/launcher/log_format.hpp"
#include "unit/support/fake_service.hpp"
#include "unit/support/sandbox.hpp"
#include "unit/support/testing.hpp"

namespace train {
namespace {

// A service that may have lost lines.
struct LossyService : FakeService {
  using FakeService::FakeService;

  struct Reader : LogReader {
    explicit Reader(const std::vector<LogLine>& all) : lines(all) {}
    void read(LogSink& sink, bool) override {
      for (const auto& line : lines) sink.write(line);
    }
    bool has_whole_log() override { return false; }

    const std::vector<LogLine>& lines;
  };

  std::unique_ptr<LogReader> open_logs(const JobStatus&, const LogQuery&) override {
    return std::make_unique<Reader>(log.pending);
  }
};

struct JobWithKeptLogs : FakeWorld {
  // In `text`, "#" starts a note.
  void keep(const std::string& file, const std::string& text) const {
    sandbox.write(fmt::format("out/.train/logs/j/uid/chief-0/{}.log", file), replace_all(text, "#", kLogNotePrefix));
  }

  void serve(int second, std::string_view text) {
    service.log.pending.push_back({.replica = "chief-0", .time = Time(Seconds(second)), .text = text});
  }

  std::string read(const LogQuery& query = {}) {
    const JobStatus job{.name = "j",
                        .instance = "uid",
                        .state = state,
                        .replicas = {ReplicaStatus()},
                        .record = Map{{"spec", Map{{"keepLogs", true}}}},
                        .job_dir = sandbox.path() + "/out"};
    RecordedLog log;
    read_job_logs(service, job, query, log, context);
    return replace_all(join(log.lines, ","), "chief-0: ", "");
  }

  Sandbox sandbox;
  LossyService service{clock};
  State state = State::failed;
};

TEST_CASE_METHOD(JobWithKeptLogs, "the service adds the lines that are not kept yet, even if all lines are alike") {
  state = State::running;
  keep("100-a/000001", "#format 1\n#time 100\ntick\ntick\ntick\nti");
  for (int count = 0; count < 5; ++count) serve(100, "tick");

  CHECK(read() == "tick,tick,tick,tick,tick");
  CHECK(reporter.lines.empty());
}

TEST_CASE_METHOD(JobWithKeptLogs, "a rotated log continues a kept one that has a secret masked") {
  keep("100-a/000001", "#time 100\na\nb\n#time 200\nc\nd\nkey ***\n");
  keep("100-a/000002", "e\n");
  for (const auto* text : {"c", "d", "key unknown-here", "e", "out of memory"}) serve(200, text);

  CHECK(read() == "a,b,c,d,key ***,e,out of memory");
  CHECK(reporter.lines.empty());
}

TEST_CASE_METHOD(JobWithKeptLogs, "each attempt is read once, and can be chosen") {
  keep("100-a/000001", "#time 100\nstart\nboom\n#end 1\n");
  keep("100-b/000001", "#time 100\nstart\nha\x1f\x1e\n#time 110\nlf\n#end 0\n");
  serve(100, "start");
  serve(100, "boom");
  serve(100, "start");
  serve(110, "half");

  CHECK(read() == "start,boom,start,half");
  CHECK(read({.attempt = 1}) == "start,boom");
  CHECK(read({.attempt = 2}) == "start,half");
  CHECK(read({.since = Time(Seconds(105))}) == "half");
  CHECK(reporter.lines.empty());
}

TEST_CASE_METHOD(JobWithKeptLogs, "each gap in a kept log is reported with its replica") {
  keep("100-a/000001", "#time 100\na\n#gap 42\n#unknown note\n");
  keep("100-a/000003", "b\nunfinished");

  CHECK(read() == "a,b,unfinished");
  REQUIRE(reporter.lines.size() == 3);
  CHECK(contains(reporter.lines[0], "42 bytes could not be kept"));
  CHECK(contains(reporter.lines[1], "000002.log is not in the job dir"));
  CHECK(contains(reporter.lines[2], "the end of the log of chief-0 (attempt 1) may be missing"));
}

TEST_CASE_METHOD(JobWithKeptLogs, "a kept log that cannot be read leaves the service's") {
  keep("100-a/000001", "#format 2\nx\n");
  serve(100, "a");

  CHECK(read() == "a");
  CHECK(contains(reporter.lines.at(0), "chief-0 may be incomplete"));
  CHECK(contains(reporter.lines.at(0), "newer train"));
}

}  // namespace
}  // namespace train
