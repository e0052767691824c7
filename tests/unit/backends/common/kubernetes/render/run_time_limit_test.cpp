#include "backends/common/kubernetes/render/run_time_limit.hpp"

#include "unit/support/rendering.hpp"
#include "unit/support/testing.hpp"

namespace train::k8s {
namespace {

Value job_with_an_hour(const std::string& settings) {
  return render_job_file("kubernetes", "name: j\nimage: i\nshell: x\nmaxRunTime: 1h\n" + settings).plan.body["spec"];
}

TEST_CASE("a pod that is never replaced reaches the time limit before its Job does") {
  const auto job = job_with_an_hour("roles: {chief: {}, worker: {}}");
  CHECK(job["template"]["spec"]["activeDeadlineSeconds"].integer() == 3600);
  CHECK(job["activeDeadlineSeconds"].integer() == 3600 + 360 + 30);
  CHECK(job["podFailurePolicy"]["rules"].find("action", "FailIndex")["onExitCodes"]["values"].first().integer() ==
        kDeadlineExitCode);
}

TEST_CASE("a Job that may replace its pods has the exact time limit, and they have none") {
  const auto job = job_with_an_hour(GENERATE("maxRestarts: 1", "spot: true"));
  CHECK(job["activeDeadlineSeconds"].integer() == 3600);
  CHECK_FALSE(job["template"]["spec"].has("activeDeadlineSeconds"));
}

}  // namespace
}  // namespace train::k8s
