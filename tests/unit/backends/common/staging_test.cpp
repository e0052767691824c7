#include "backends/common/staging.hpp"

#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("staged code is named by its digest, and needs a staging location") {
  Job job{.archive = Archive{.size = 7, .digest = "abc"}};
  CHECK(refusal([&] {
          code_location(job, "the code is too large");
        }).starts_with("the code is too large | give --staging-bucket or --job-dir"));

  job.staging = parse_uri("s3://bucket/out");
  Plan plan;
  upload_code_to(plan, job, code_location(job, ""));
  REQUIRE(plan.uploads.size() == 1);
  CHECK(plan.uploads[0].uri.text() == "s3://bucket/out/packages/abc.tar.gz");
  CHECK(plan.submit_only_steps ==
        Strings{"upload 7 B of code to s3://bucket/out/packages/abc.tar.gz, unless it is there"});
}

TEST_CASE("a Cloud Storage bucket in a job on another cloud gets a warning") {
  Notices notices;
  warn_of_foreign_buckets({.unmounted = {"s3://a", "gs://b"}}, "Azure", notices);

  Recorder reporter;
  notices.flush(reporter, false);
  CHECK(reporter.lines == Strings{"gs://b is on Google Cloud and the job on Azure, so the program needs Google "
                                  "credentials; --map gs://b=URI points it elsewhere"});
}

}  // namespace train
