#include "backends/common/kubernetes/record.hpp"

#include "unit/support/rendering.hpp"
#include "unit/support/testing.hpp"

namespace train::k8s {
namespace {

TEST_CASE("the job dir of a job with no record is found in its manifest") {
  const auto [lines, expected] = GENERATE(table<std::string, std::string>(
      {{"jobDir: pvc://data/a/b", "pvc://data/a/b"},
       {"jobDir: /out/run\nmounts: [{source: 'pvc://data/sub', path: /out}]", "pvc://data/sub/run"},
       {"jobDir: s3://bucket/run", "s3://bucket/run"},
       {"jobDir: /tmp/run", ""},
       {"", ""}}));
  const auto rendered = render_job_file("kubernetes", "name: a\nimage: i\nshell: x\n" + lines, {});
  JobStatus status;
  read_record(rendered.plan.body, status);
  CHECK(status.record.is_null());
  CHECK(status.job_dir == expected);
}

}  // namespace
}  // namespace train::k8s
