#include "backends/common/job_metadata.hpp"

#include "unit/support/testing.hpp"

namespace train {

// Existing jobs hold this form, so it may never change.
TEST_CASE("stored metadata is written and read in the released form") {
  const std::string stored =
      "train/v1?digest=v1-abc&label.team=r%26d&logs=s3://b/a&name=my%20job&parts=name:0001,image:0002"
      "&roles=chief:1,worker:2";
  const Job job{.spec = {.name = "my job",
                         .roles = {{RoleKind::chief, {}}, {RoleKind::worker, {.replicas = 2}}},
                         .labels = {{"team", "r&d"}}},
                .identity = {"v1-abc", "name:0001,image:0002"}};
  CHECK(encode_metadata(job, {{"logs", "s3://b/a"}}) == stored);

  const auto status = status_from_metadata(stored).value_or(JobStatus());
  CHECK(status.name == "my job");
  CHECK(status.identity.digest == job.identity.digest);
  CHECK(status.identity.parts == job.identity.parts);
  CHECK(status.labels == job.spec.labels);
  REQUIRE(status.replicas.size() == 3);
  CHECK(status.replicas.back().replica.name() == "worker-1");
  CHECK(metadata_value(stored, "logs") == "s3://b/a");
}

TEST_CASE("a description that is not train's metadata gives no job") {
  for (const auto* description : {"", "name=a", "train/v2?name=a"}) {
    CAPTURE(description);
    CHECK_FALSE(status_from_metadata(description).has_value());
    CHECK(metadata_value(description, "name").empty());
  }
}

}  // namespace train
