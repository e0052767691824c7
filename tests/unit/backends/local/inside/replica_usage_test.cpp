#include "backends/local/inside/replica_usage.hpp"

#include "unit/support/testing.hpp"

namespace train::local {

TEST_CASE("CUDA_VISIBLE_DEVICES chooses the GPUs that a replica can see") {
  const auto [visible, wanted] = GENERATE(table<std::string, Strings>({
      {"1", {"GPU-bb22"}},
      {"1,0", {"GPU-aa11", "GPU-bb22"}},
      {"GPU-aa", {"GPU-aa11"}},
      {"", {}},
      {"-1", {}},
  }));
  std::vector<GpuUsage> gpus{{.index = 0, .uuid = "GPU-aa11"}, {.index = 1, .uuid = "GPU-bb22"}};
  keep_visible_gpus(gpus, visible);

  Strings kept;
  for (const auto& gpu : gpus) kept.push_back(gpu.uuid);
  CHECK(kept == wanted);
}

}  // namespace train::local
