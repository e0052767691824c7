#include "core/submit/job_dir.hpp"

#include "unit/support/rendering.hpp"
#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("a path in the replica is in the store of the innermost mount that holds it") {
  const auto spec = spec_from_yaml(R"(
name: a
image: i
map: {'gs://near': /home/me/near}
mounts:
  - {source: 'pvc://data', path: /data}
  - {source: 'pvc://out/all', path: /data/out}
  - {source: 'gs://near', path: /near}
)");
  const StringMap store_by_path{{"/data/run", "pvc://data/run"},
                                {"/data/out/run", "pvc://out/all/run"},
                                {"/data/outer/run", "pvc://data/outer/run"},
                                {"/near/run", "none"},
                                {"/elsewhere", "none"},
                                {"data/run", "none"}};
  for (const auto& [path, expected] : store_by_path) {
    CAPTURE(path);
    const auto found = location_in_store(spec, path);
    CHECK((found ? found->text() : "none") == expected);
  }
}

}  // namespace train
