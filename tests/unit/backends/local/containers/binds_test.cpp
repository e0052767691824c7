#include "backends/local/containers/binds.hpp"

#include "unit/support/rendering.hpp"
#include "unit/support/testing.hpp"

namespace train::local {

TEST_CASE("a job dir is bound at its own path, unless a mount holds it") {
  const JobFolder folder("/state/j");
  const Bind data{.source = "/disk", .path = "/data"};
  const Bind own{.source = "/state/j", .path = "/state/j"};
  auto spec = spec_from_yaml("{name: j, shell: x, mounts: [{source: /disk, path: /data}], jobDir: /data/run}");
  CHECK(shared_binds(spec, folder, std::nullopt) == Binds{data, own});

  spec.job_dir = "/runs/a";
  CHECK(shared_binds(spec, folder, std::nullopt) == Binds{data, {.source = "/runs/a", .path = "/runs/a"}, own});
  spec.job_dir = "s3://runs/a";
  CHECK(shared_binds(spec, folder, std::nullopt) == Binds{data, own});
}

TEST_CASE("the deepest bind says where a container's path is") {
  const Binds binds{{.source = "/fast", .path = "/data/cache"}, {.source = "/disk", .path = "/data"}};
  CHECK(path_outside(binds, "/data/cache/x") == "/fast/x");
  CHECK(path_outside(binds, "/data") == "/disk");
  CHECK_FALSE(path_outside(binds, "/database"));
}

}  // namespace train::local
