#include "backends/common/grant_warnings.hpp"

#include "unit/support/rendering.hpp"
#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("a submit warns if a grant may end before the job's need for it") {
  struct Row {
    std::string job;
    std::string lifetime;
    std::string for_job_dir;
    std::string for_copy;
  };
  const std::vector<Row> rows{
      {"", "7d", "", ""},
      {"maxRunTime: 6d", "7d", "", ""},
      {"maxRunTime: 8d", "7d", "until 2026-01-08T00:00:00Z, and the job may need it for --max-run-time", ""},
      {"maxRunTime: 8d\nmaxRestarts: 1", "7d", "--max-run-time", "--max-run-time"},
      {"maxRunTime: 6d\nqueue: q", "7d", "the wait in the queue", "the wait in the queue"},
      {"", "12h", "the job has no --max-run-time", ""},
      {"maxRunTime: 2h", "12h", "", ""},
      {"maxRunTime: 1m", "30m", "the wait for nodes", "the wait for nodes may take longer"},
  };
  const auto now = FakeClock().now();
  for (const auto& row : rows) {
    const auto spec = spec_from_yaml("name: a\nshell: x\n" + row.job);
    const auto check = [&](const GrantNeed& need, const std::string& expected) {
      Recorder reporter;
      warn_of_expiry("s3://b", {.time = now + parse_duration(row.lifetime)}, need, now, reporter);
      const auto warning = join(reporter.lines, "\n");
      CAPTURE(row.job, row.lifetime, warning);
      CHECK(warning.empty() == expected.empty());
      CHECK(contains(warning, expected));
    };
    check(need_for_job_dir(spec), row.for_job_dir);
    check(need_for_copy(spec), row.for_copy);
  }
}

TEST_CASE("a store on this machine's loopback address draws a warning") {
  Recorder reporter;
  warn_of_loopback("s3://b", "http://minio.test:9000/b/", reporter);
  CHECK(reporter.lines.empty());
  warn_of_loopback("s3://b", "http://localhost:9000/b/", reporter);
  CHECK(contains(reporter.lines.at(0),
                 "s3://b is at http://localhost:9000, which in a replica means the replica itself"));
}

}  // namespace train
