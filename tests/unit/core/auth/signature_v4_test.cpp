#include "core/auth/signature_v4.hpp"

#include "unit/support/testing.hpp"

// The expected signatures are botocore's.
namespace train {

TEST_CASE("an S3 request is signed as by botocore") {
  Request request{.method = "POST", .url = "http://127.0.0.1:9000/bkt/a%20b?uploads="};
  const auto time = parse_time("2026-12-25T00:00:00Z").value_or(Time());

  sign_s3_request(request, {.id = "id", .secret = "labsecret123"}, "us-east-1", time);

  CHECK(request.headers["authorization"] ==
        "AWS4-HMAC-SHA256 Credential=id/20261225/us-east-1/s3/aws4_request, "
        "SignedHeaders=host;x-amz-content-sha256;x-amz-date, "
        "Signature=b4da2d565fd70ef0e4786e9432e2e424dfd3fee33cda5e82242e68d6e43b8e1d");
}

TEST_CASE("a session token is sent and signed") {
  Request request{.url = "https://s3.test/bkt/a"};

  sign_s3_request(request, {.id = "id", .secret = "labsecret123", .session = "t"}, "us-east-1", FakeClock().now());

  CHECK(request.headers["x-amz-security-token"] == "t");
  CHECK(contains(request.headers["authorization"], "x-amz-date;x-amz-security-token, "));
}

TEST_CASE("a URL is presigned as by botocore") {
  const auto signer = s3_signer({.id = "id", .secret = "labsecret123"}, "us-east-1");

  CHECK(presign_url("https://bkt.s3.us-east-1.amazonaws.com/a%20b", {}, signer, FakeClock().now()) ==
        "https://bkt.s3.us-east-1.amazonaws.com/a%20b?X-Amz-Algorithm=AWS4-HMAC-SHA256"
        "&X-Amz-Credential=id%2F20260101%2Fus-east-1%2Fs3%2Faws4_request&X-Amz-Date=20260101T000000Z"
        "&X-Amz-Expires=604800&X-Amz-SignedHeaders=host"
        "&X-Amz-Signature=e58efeeac998e2bd087fbc41c65e0b73829a17503fb5f1213e4ff6946e8b8ec8");
}

}  // namespace train
