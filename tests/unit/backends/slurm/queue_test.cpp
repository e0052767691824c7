#include "backends/slurm/queue.hpp"

#include <sys/stat.h>

#include "unit/support/fakes.hpp"
#include "unit/support/sandbox.hpp"
#include "unit/support/testing.hpp"

namespace train::slurm {

TEST_CASE("after a job's first minute, no minute has more than two looks at the queue") {
  const Sandbox sandbox;
  // The job's state is the number of looks so far.
  chmod(sandbox.write("bin/date", "#!/bin/sh\necho 1\n").c_str(), S_IRWXU);
  chmod(sandbox.write("bin/squeue", "#!/bin/sh\nread -r n <looks; echo $((n + 1)) >looks; echo \"7|$n||/jobs/j\"\n")
            .c_str(),
        S_IRWXU);
  sandbox.write("looks", "1\n");
  FakeWorld world;
  const Settings settings;
  LoginNode node(settings, world.context);
  Queue queue(node, world.clock);

  std::vector<std::int64_t> looks_by_second;
  queue.expect("7", "j");
  for (int second = 0; second < 300; ++second) {
    looks_by_second.push_back(to_integer(queue.find("7", "j", /*is_stopping=*/false).value().state).value_or(0));
    world.clock.advance(Seconds(1));
  }

  CHECK(looks_by_second[10] >= 3);
  for (std::size_t start = 60; start + 61 < looks_by_second.size(); ++start) {
    CAPTURE(start);
    const auto looks = looks_by_second[start + 61] - looks_by_second[start];
    REQUIRE((looks == 1 || looks == 2));
  }
}

}  // namespace train::slurm
