#include "backends/common/secret_lookups.hpp"

#include "unit/support/sandbox.hpp"
#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("only a long-lived S3 access key is handed to a service") {
  const Sandbox sandbox;
  sandbox.set_variable("AWS_ACCESS_KEY_ID", "id-of-the-lookup-test");
  sandbox.set_variable("AWS_SECRET_ACCESS_KEY", "key-of-the-lookup-test");
  FakeWorld world;

  SECTION("a long-lived key") {
    CHECK(s3_access_key_id().fetch(world.context) == "id-of-the-lookup-test");
    CHECK(s3_secret_access_key().fetch(world.context) == "key-of-the-lookup-test");
  }
  SECTION("a temporary key") {
    sandbox.set_variable("AWS_SESSION_TOKEN", "token-of-the-lookup-test");
    CHECK(refusal([&] { s3_secret_access_key().fetch(world.context); }) ==
          "the service requires a long-lived S3 access key, and there is only a temporary one | "
          "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY");
  }
}

TEST_CASE("no presigned URL is given for a file that does not exist") {
  const Sandbox sandbox;
  FakeWorld world;
  const auto lookup = presigned_url_of({.path = sandbox.path() + "/missing.whl"});

  CHECK(lookup.needs_uploads);
  CHECK(refusal([&] { lookup.fetch(world.context); }) == "there is no file " + sandbox.path() + "/missing.whl");
}

}  // namespace train
