#include "backends/common/inside/container_usage.hpp"

#include "core/os/paths.hpp"
#include "core/os/process.hpp"
#include "unit/support/sandbox.hpp"
#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("cgroup v2 gives cores, the working set and the limit") {
  const auto usage = read_measurements(
      "uptime 100.00 7.00\ncpu.stat usage_usec 1000000\ncpu.stat user_usec 5\n"
      "uptime 102.00 9.00\ncpu.stat usage_usec 4000000\ncpu.stat user_usec 6\n"
      "memory.current 1000\nmemory.max 4096\nmemory.stat active_file 50\nmemory.stat inactive_file 300\n");
  CHECK(usage.cpu_cores == 1.5);
  CHECK(usage.memory_bytes == 700);
  CHECK(usage.memory_limit == 4096);
  CHECK(usage.gpu_failure.empty());
}

TEST_CASE("cgroup v1 counts nanoseconds, and has a huge number for no limit") {
  const auto usage = read_measurements(
      "uptime 99.50 1.00\ncpuacct.usage 1000000000\nuptime 100.50 1.00\ncpuacct.usage 1250000000\n"
      "memory.usage_in_bytes 1000\nmemory.limit_in_bytes 9223372036854771712\n"
      "memory.stat inactive_file 1\nmemory.stat total_inactive_file 400\n"
      "gpus\n0, GPU-1, 50, 1, 2, Tesla T4\n");
  CHECK(usage.cpu_cores == 0.25);
  CHECK(usage.memory_bytes == 600);
  CHECK_FALSE(usage.memory_limit);
  CHECK(usage.gpus.size() == 1);
}

TEST_CASE("a container that cannot be measured says what it lacks") {
  CHECK(refusal([] { read_measurements("uptime 1.00 1.00\nuptime 2.00 1.00\n"); }) ==
        "its container has no figures in /sys/fs/cgroup");
  CHECK(refusal([] {
          read_measurements(
              "uptime 1.00 1.00\ncpuacct.usage 1\nuptime 1.00 1.00\ncpuacct.usage 2\nmemory.usage_in_bytes 1\n");
        }) == "its image has no `sleep`");
}

TEST_CASE("the script finds a container's own group under cgroup v2") {
  // With a cgroup namespace, and as a privileged container sees it.
  const std::string group = GENERATE("/", "/kubepods/pod1/c1");
  const Sandbox sandbox;
  sandbox.write("list", "0::" + group + "\n");
  sandbox.write("cgroup/memory.current", "1\n");
  sandbox.write("cgroup" + group + "/cpu.stat", "usage_usec 5\nuser_usec 3\n");
  sandbox.write("cgroup" + group + "/memory.current", "1000\n");
  sandbox.write("cgroup" + group + "/memory.max", "max\n");
  sandbox.write("cgroup" + group + "/memory.stat", "anon 900\ninactive_file 100\n");
  const auto tool = sandbox.write("bin/nvidia-smi", "#!/bin/sh\necho '0, GPU-1, 50, 1, 2, Tesla T4'\n");
  std::filesystem::permissions(tool, std::filesystem::perms::owner_all);

  const StringMap variables{{"PATH", sandbox.path() + "/bin:/usr/bin:/bin"}};
  const auto usage = read_measurements(run_process(measure_command("cgroup", "list"), variables).output);
  CHECK(usage.cpu_cores == 0);
  CHECK(usage.memory_bytes == 900);
  CHECK_FALSE(usage.memory_limit);
  CHECK(usage.gpus.size() == 1);
}

}  // namespace train
