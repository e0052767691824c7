#include "core/launcher/frameworks.hpp"

#include <algorithm>

#include "unit/support/testing.hpp"

namespace train {
namespace {

bool has_framework_variable(const JobSpec& spec, const std::string& name) {
  return std::ranges::count(framework_variables(spec), name, &FrameworkVariable::name) == 1;
}

}  // namespace

TEST_CASE("a PyTorch replica has a local rank only if it is a single process") {
  struct Row {
    int worker_gpus = 0;
    int processes = 0;
    bool has_tpu = false;
    bool has_local_rank = false;
  };
  const std::vector<Row> rows{{.has_local_rank = true},
                              {.worker_gpus = 1, .processes = 1, .has_local_rank = true},
                              {.worker_gpus = 2},
                              {.processes = 2},
                              {.has_tpu = true}};
  for (const auto& row : rows) {
    JobSpec spec{.framework = Framework::pytorch, .nproc_per_node = row.processes};
    spec.roles[RoleKind::chief] = {};
    spec.roles[RoleKind::worker].size.accelerator.count = row.worker_gpus;
    if (row.has_tpu) spec.tpu.emplace();

    CAPTURE(row.worker_gpus, row.processes, row.has_tpu);
    CHECK(has_framework_variable(spec, "NODE_RANK"));
    CHECK(has_framework_variable(spec, "LOCAL_RANK") == row.has_local_rank);
    CHECK(has_framework_variable(spec, "LOCAL_WORLD_SIZE") == row.has_local_rank);
  }
}

}  // namespace train
