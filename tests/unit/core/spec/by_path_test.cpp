#include "core/spec/by_path.hpp"

#include "core/spec/job_spec.hpp"
#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("of the mounts at one path the last is kept, in its own place") {
  std::vector<Mount> mounts{
      {.source = "old", .path = "/a"}, {.source = "other", .path = "/b"}, {.source = "new", .path = "/a"}};

  keep_last_by_path(mounts);

  REQUIRE(mounts.size() == 2);
  CHECK(mounts[0].source == "other");
  CHECK(mounts[1].source == "new");
}

}  // namespace train
