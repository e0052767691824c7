#include "core/submit/moved_spec.hpp"

#include "backends/registry.hpp"
#include "unit/support/rendering.hpp"
#include "unit/support/testing.hpp"

namespace train {
namespace {

JobSpec moved(const std::string& from, const std::string& to, const std::string& recorded_lines,
              const std::string& target_lines) {
  auto recorded = spec_from_yaml("name: a\nshell: x\n" + recorded_lines);
  const Move move{
      .from = find_backend(from).info(), .to = find_backend(to).info(), .is_same_kind_of_service = from == to};
  Notices notices;
  fit_to_other_place(recorded, spec_from_yaml("name: a\nshell: x\n" + target_lines), move, notices);
  return recorded;
}

TEST_CASE("a job dir is kept elsewhere only if it still means something") {
  CHECK(moved("kubernetes", "vertex", "jobDir: gs://b/run", "jobDir: gs://t").job_dir == "gs://b/run");
  CHECK(moved("kubernetes", "kubernetes", "jobDir: pvc://a/run", "").job_dir == "pvc://a/run");
  CHECK(moved("kubernetes", "kubernetes", "jobDir: pvc://a/run", "jobDir: pvc://t").job_dir.empty());
  CHECK(moved("kubernetes", "local", "jobDir: pvc://a/run", "").job_dir.empty());
  CHECK(moved("kubernetes", "local", "jobDir: pvc://a/run", "map: {'pvc://a': /data}").job_dir == "pvc://a/run");
  CHECK(moved("local", "kubernetes", "jobDir: /home/run", "jobDir: pvc://t").job_dir.empty());
}

TEST_CASE("a map gives way to the target's, and is left out if it leads nowhere") {
  const auto spec = moved("kubernetes", "local", "map: {'gs://a': 's3://a', 'gs://b': 's3://b', 'gs://c': 'pvc://c'}",
                          "map: {'gs://a': /a}");
  CHECK(spec.path_map == StringMap{{"gs://b", "s3://b"}});
}

TEST_CASE("a mount of the old place gives way to the target's at the same path") {
  const auto spec =
      moved("kubernetes", "kubernetes", "mounts: [{source: 'pvc://a', path: /a}, {source: 'gs://b', path: /b}]",
            "mounts: [{source: 'pvc://t', path: /a}, {source: 'pvc://u', path: /b}]");
  REQUIRE(spec.mounts.size() == 1);
  CHECK(spec.mounts[0].source == "gs://b");
}

TEST_CASE("an overlay and a region stay with their kind of service") {
  const std::string lines = "region: westus2\noverlay: {a: 1}";
  CHECK(moved("batch-ai", "batch-ai", lines, "").overlay.has("a"));
  const auto spec = moved("batch-ai", "vertex", lines, "");
  CHECK(spec.overlay.empty());
  CHECK(spec.region.empty());
}

TEST_CASE("a service's record cannot mount a folder of this machine") {
  const auto error = refusal([] { moved("kubernetes", "local", "mounts: [{source: /home, path: /a}]", ""); });
  CHECK(contains(error, "cannot mount this machine's /home"));
}

}  // namespace
}  // namespace train
