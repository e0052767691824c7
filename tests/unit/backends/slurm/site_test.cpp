#include "backends/slurm/site.hpp"

#include "unit/support/testing.hpp"

namespace train::slurm {

TEST_CASE("a GPU type is found under the site's own name for it") {
  const Strings names{"a100_3g.20gb", "A100_80G", "a100", "tesla_t4", "a10"};
  CHECK(match_gpu_name("nvidia-tesla-a100", names) == "a100");
  CHECK(match_gpu_name("nvidia-a100-80gb", names) == "A100_80G");
  CHECK(match_gpu_name("nvidia-tesla-t4", names) == "tesla_t4");
  CHECK_FALSE(match_gpu_name("nvidia-tesla-a100", {"a100_3g.20gb", "a10"}));
}

}  // namespace train::slurm
