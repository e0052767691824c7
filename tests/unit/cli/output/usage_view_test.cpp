#include "cli/output/usage_view.hpp"

#include "unit/support/testing.hpp"

namespace train::cli {

TEST_CASE("the usage table has a row for each GPU, and dashes for what is not known") {
  const GpuUsage busy{.index = 0, .model = "T4", .busy_percent = 97, .used_bytes = kGiB, .total_bytes = 16 * kGiB};
  const GpuUsage silent{.index = 1, .model = "T4"};
  const ReplicaUsage usage{.cpu_cores = 1.987, .memory_bytes = kGiB, .memory_limit = 4 * kGiB, .gpus = {busy, silent}};
  const std::vector<Measurement> measurements{
      {.replica = {.state = State::running}, .usage = usage},
      {.replica = {.replica = {.role = RoleKind::worker}, .state = State::queued}},
  };

  CHECK(usage_table(measurements) ==
        "REPLICA   STATE    CPU CORES  MEMORY   MEMORY LIMIT  GPU    GPU USE  GPU MEMORY\n"
        "chief-0   RUNNING  1.99       1.0 GiB  4.0 GiB       0: T4  97%      1.0 GiB of 16.0 GiB\n"
        "                                                     1: T4  -        -\n"
        "worker-0  QUEUED   -          -        -             -      -        -\n");
  CHECK(usage_record(measurements[0])["cpu"].text() == "1.99");
  CHECK(usage_record(measurements[1])["cpu"].is_null());
}

}  // namespace train::cli
