#include "backends/local/log_file.hpp"

#include "unit/support/fake_service.hpp"
#include "unit/support/sandbox.hpp"
#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("a local log entry is the time, the replica and the text") {
  const auto time = FakeClock().now() + std::chrono::nanoseconds(407'344'458);
  CHECK(local::log_entry(time, "chief-0", " two  words") == "2026-01-01T00:00:00.407344458Z chief-0  two  words\n");
}

TEST_CASE("a local log is read as it grows, a whole entry at a time") {
  const Sandbox sandbox;
  const std::string start = "2026-01-01T00:00:00Z chief-0  indented\ndamaged\n2026-01-01T00:00:01Z worker-0 ha";
  const auto reader = local::open_log_file(sandbox.write("log", start));
  RecordedLog sink;
  reader->read(sink, false);
  CHECK(sink.lines == Strings{"chief-0:  indented"});

  sandbox.write("log", start + "lf\n");
  reader->read(sink, true);
  CHECK(sink.lines == Strings{"chief-0:  indented", "worker-0: half"});
}

}  // namespace train
