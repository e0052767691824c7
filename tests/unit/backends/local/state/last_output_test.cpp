#include "backends/local/state/last_output.hpp"

#include "unit/support/fakes.hpp"
#include "unit/support/sandbox.hpp"
#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("a local replica's last output is dated by the supervisor, or for version 0.1.0 by the log") {
  const Sandbox sandbox;
  const local::JobFolder folder(sandbox.path());
  JobStatus job{.replicas = {{.replica = {RoleKind::chief, 0}}, {.replica = {RoleKind::worker, 0}}}};

  sandbox.write("log", "2025-01-01T00:00:01Z chief-0 one\n2025-01-01T00:00:02Z chief-0 two\n");
  local::read_last_output(folder, job);
  CHECK(job.replicas[0].last_output_time == parse_time("2025-01-01T00:00:02Z"));
  CHECK_FALSE(job.replicas[1].last_output_time.has_value());

  const auto now = FakeClock().now();
  local::LastOutputWriter(folder).note(1, now);
  local::read_last_output(folder, job);
  CHECK_FALSE(job.replicas[0].last_output_time.has_value());
  CHECK(job.replicas[1].last_output_time == now);
}

}  // namespace train
