#include "core/auth/google_api.hpp"

#include "unit/core/auth/cloud_fixture.hpp"

namespace train {

TEST_CASE_METHOD(CloudFixture, "gcloud's endpoint override replaces an API's origin") {
  CHECK(google_endpoint("storage", "https://usual.test") == "https://usual.test");

  set_variables({{"CLOUDSDK_API_ENDPOINT_OVERRIDES_STORAGE", "https://private.test:8443/storage/v1/"}});
  CHECK(google_endpoint("storage", "https://usual.test") == "https://private.test:8443");
}

TEST_CASE("Google's error lists the fields that it refused, and a 401 says how to log in") {
  const std::string body = R"({"error": {"message": "Invalid", "details": [
      {"fieldViolations": [{"field": "job.name", "description": "too long"}]}]}})";

  CHECK(refusal([&] { throw google_error({.status = 400, .body = body}, "cannot submit", "fix it"); }) ==
        "cannot submit: Invalid; job.name: too long (HTTP 400) | fix it");
  CHECK(google_error({.status = 401}, "cannot submit", "fix it").hint().starts_with("run `gcloud auth login`"));
}

}  // namespace train
