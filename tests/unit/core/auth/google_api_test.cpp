#include "core/auth/google_api.hpp"

#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("Google's error lists the fields that it refused, and a 401 says how to log in") {
  const std::string body = R"({"error": {"message": "Invalid", "details": [
      {"fieldViolations": [{"field": "job.name", "description": "too long"}]}]}})";

  CHECK(refusal([&] { throw google_error({.status = 400, .body = body}, "cannot submit", "fix it"); }) ==
        "cannot submit: Invalid; job.name: too long (HTTP 400) | fix it");
  CHECK(google_error({.status = 401}, "cannot submit", "fix it").hint().starts_with("run `gcloud auth login`"));
}

}  // namespace train
